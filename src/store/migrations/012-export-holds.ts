export const EXPORT_HOLD_TABLES = `
-- What an utterance's program takes the term of its request to mean.
CREATE TABLE term_definitions (
  utterance INTEGER PRIMARY KEY REFERENCES utterances,
  term TEXT NOT NULL,
  definition TEXT NOT NULL
) STRICT;
CREATE INDEX term_definitions_by_term ON term_definitions (term);

CREATE TABLE sign_offs (utterance INTEGER PRIMARY KEY REFERENCES utterances, program_hash INTEGER NOT NULL) STRICT;

ALTER TABLE conventions ADD COLUMN is_from_settings INTEGER NOT NULL DEFAULT 0;
`;
