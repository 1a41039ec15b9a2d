export const SOURCE_CHECKS_TABLE = `
-- A committed change to a source or its rules, against which its utterances have yet to be checked.
CREATE TABLE source_checks (id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, content TEXT NOT NULL) STRICT;
`;
