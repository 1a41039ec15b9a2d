export const CHAT_TABLES = `
-- How far each platform has followed the engine's changes, and under which rules of who may see what.
CREATE TABLE chat_cursors (
  platform TEXT PRIMARY KEY,
  change INTEGER NOT NULL,
  audience TEXT NOT NULL
) STRICT;

-- An utterance's presence in one channel.
CREATE TABLE chat_topics (
  id INTEGER PRIMARY KEY,
  platform TEXT NOT NULL,
  utterance TEXT NOT NULL,
  channel TEXT NOT NULL,
  asker TEXT,
  bulk INTEGER NOT NULL,
  state TEXT NOT NULL,
  round INTEGER NOT NULL DEFAULT 0,
  round_at INTEGER NOT NULL DEFAULT 0,
  outcome TEXT,
  reminded INTEGER NOT NULL DEFAULT 0,
  active_at INTEGER NOT NULL,
  UNIQUE (platform, utterance, channel)
) STRICT;
CREATE INDEX chat_topics_by_state ON chat_topics (platform, state, channel);

-- The outbox. It names what to say and holds no content, so nothing withdrawn or forgotten can go out late.
CREATE TABLE chat_posts (
  id INTEGER PRIMARY KEY,
  topic INTEGER NOT NULL REFERENCES chat_topics,
  platform TEXT NOT NULL,
  channel TEXT NOT NULL,
  kind TEXT NOT NULL,
  round INTEGER NOT NULL,
  subject TEXT NOT NULL,
  root INTEGER REFERENCES chat_posts,
  due_at INTEGER,
  urgency INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,
  refusal TEXT,
  losses INTEGER NOT NULL DEFAULT 0,
  UNIQUE (topic, kind, round, subject)
) STRICT;
CREATE INDEX chat_posts_due ON chat_posts (platform, channel, urgency, due_at) WHERE due_at IS NOT NULL;

-- The messages that carry a post. A row without a message is a try whose outcome is unknown.
CREATE TABLE chat_pages (
  post INTEGER NOT NULL REFERENCES chat_posts,
  page INTEGER NOT NULL,
  key TEXT NOT NULL,
  thread TEXT,
  tried_at INTEGER NOT NULL,
  digest TEXT NOT NULL,
  message TEXT,
  PRIMARY KEY (post, page)
) STRICT;
CREATE INDEX chat_pages_by_message ON chat_pages (message);

CREATE TABLE chat_people (
  person TEXT PRIMARY KEY,
  muted INTEGER NOT NULL DEFAULT 0,
  answered_in TEXT,
  answered_at INTEGER,
  request_day INTEGER,
  requests INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Utterance ids can be longer than a button's id, so buttons carry these numbers.
CREATE TABLE chat_handles (
  id INTEGER PRIMARY KEY,
  utterance TEXT NOT NULL UNIQUE
) STRICT;

-- The latest version seen of each recent reply, since a platform may deliver an older one afterwards.
CREATE TABLE chat_replies (
  id TEXT PRIMARY KEY,
  version REAL NOT NULL,
  seen_at INTEGER NOT NULL
) STRICT;
CREATE INDEX chat_replies_by_age ON chat_replies (seen_at);

-- Utterances with explanations that no model read, which an owner should.
CREATE TABLE chat_unread (
  utterance TEXT PRIMARY KEY
) STRICT;
`;
