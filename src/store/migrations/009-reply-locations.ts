export const REPLY_LOCATIONS_TABLE = `
-- The chat message that each explanation was read from, so that a missed edit or deletion can be found.
CREATE TABLE chat_reply_locations (
  explanation TEXT PRIMARY KEY REFERENCES explanations ON DELETE CASCADE,
  platform TEXT NOT NULL,
  channel TEXT NOT NULL,
  parent_message TEXT NOT NULL,
  message TEXT NOT NULL,
  written_at REAL NOT NULL
) STRICT;
`;
