export const THREAD_TABLES = `
CREATE TABLE follow_ups (
  utterance INTEGER PRIMARY KEY REFERENCES utterances,
  parent INTEGER NOT NULL REFERENCES utterances,
  -- The hash of the parent's verified program that its candidates were sampled from.
  program_hash INTEGER,
  -- 1 while the parent is verified with that program.
  is_based INTEGER NOT NULL
) STRICT;
CREATE INDEX follow_ups_by_parent ON follow_ups (parent);

-- Reports that a result looks wrong.
CREATE TABLE complaints (
  id TEXT PRIMARY KEY,
  utterance INTEGER NOT NULL REFERENCES utterances,
  person TEXT NOT NULL,
  text TEXT NOT NULL,
  is_resolved INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX complaints_by_utterance ON complaints (utterance);

-- Messages to the bot, and what became of each. The text is erased once it has been acted on.
CREATE TABLE chat_inbox (
  id TEXT PRIMARY KEY,
  platform TEXT NOT NULL,
  channel TEXT NOT NULL,
  workspace TEXT NOT NULL,
  user TEXT NOT NULL,
  person TEXT NOT NULL,
  text TEXT NOT NULL,
  written_at REAL NOT NULL,
  utterance TEXT,
  question TEXT,
  root INTEGER REFERENCES chat_posts,
  intent TEXT,
  default_intent TEXT NOT NULL,
  state TEXT NOT NULL,
  detail TEXT NOT NULL
) STRICT;
CREATE INDEX chat_inbox_by_state ON chat_inbox (platform, state, detail);
CREATE INDEX chat_posts_by_message ON chat_posts (subject) WHERE kind = 'response';
CREATE INDEX chat_posts_by_root ON chat_posts (root) WHERE root IS NOT NULL;

-- Direct messages between one person and the bot.
CREATE TABLE chat_direct_channels (
  channel TEXT PRIMARY KEY
) STRICT;

-- Ids appear in buttons, so they are never reused.
CREATE TABLE chat_schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  platform TEXT NOT NULL,
  channel TEXT NOT NULL,
  utterance TEXT NOT NULL,
  person TEXT,
  pattern TEXT NOT NULL,
  time_zone TEXT NOT NULL,
  next_run_at INTEGER NOT NULL,
  UNIQUE (platform, channel, utterance, pattern, time_zone)
) STRICT;
CREATE INDEX chat_schedules_by_next_run ON chat_schedules (platform, next_run_at);
`;
