export const REPLY_CURSOR_TABLE = `
-- The time up to which each platform's replies have been stored.
CREATE TABLE chat_heard (
  platform TEXT PRIMARY KEY,
  until INTEGER NOT NULL
) STRICT;
`;
