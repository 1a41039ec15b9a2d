/** The extensions that examples can use. None of them reads files, opens connections or executes dynamic SQL. */
export const SUPPORTED_EXTENSIONS = [
  "btree_gist",
  "citext",
  "fuzzystrmatch",
  "hstore",
  "ltree",
  "pg_trgm",
  "unaccent",
  "uuid-ossp",
];
