export const ENGINE_TABLES = `
CREATE TABLE sources (
  name TEXT PRIMARY KEY,
  revision TEXT NOT NULL,
  settings TEXT NOT NULL,
  definition TEXT NOT NULL
) STRICT;

CREATE TABLE utterances (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  source TEXT NOT NULL,
  text TEXT NOT NULL,
  asker TEXT,
  origin TEXT,
  urgent INTEGER NOT NULL,
  created_at INTEGER NOT NULL,
  discarded INTEGER NOT NULL DEFAULT 0,
  approved_by TEXT,
  fresh_after INTEGER NOT NULL DEFAULT 0,
  progress TEXT NOT NULL,
  status TEXT NOT NULL DEFAULT 'preparing',
  reason TEXT,
  program TEXT,
  confidence REAL NOT NULL DEFAULT 0,
  work INTEGER NOT NULL,
  capped_at INTEGER,
  unsettled INTEGER NOT NULL DEFAULT 0,
  change INTEGER NOT NULL,
  revision INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX utterances_by_change ON utterances (change);
CREATE INDEX utterances_by_status ON utterances (status, source) WHERE NOT discarded;
CREATE INDEX utterances_by_asker ON utterances (asker, created_at) WHERE asker IS NOT NULL;
CREATE INDEX utterances_by_work ON utterances (work DESC, seq) WHERE work > 0;
CREATE INDEX utterances_unsettled ON utterances (seq) WHERE unsettled;

CREATE TABLE proposals (
  id INTEGER PRIMARY KEY,
  utterance INTEGER NOT NULL REFERENCES utterances,
  origin TEXT NOT NULL,
  programs TEXT NOT NULL,
  prompted_by TEXT NOT NULL
) STRICT;
CREATE INDEX proposals_by_utterance ON proposals (utterance);

CREATE TABLE pools (
  utterance INTEGER PRIMARY KEY REFERENCES utterances,
  revision INTEGER NOT NULL,
  body TEXT NOT NULL
) STRICT;

CREATE TABLE questions (
  id TEXT PRIMARY KEY,
  utterance INTEGER NOT NULL REFERENCES utterances,
  number INTEGER NOT NULL,
  example_key INTEGER NOT NULL,
  score REAL NOT NULL DEFAULT 0,
  offered INTEGER NOT NULL DEFAULT 0,
  withdrawn INTEGER NOT NULL DEFAULT 0,
  UNIQUE (utterance, number)
) STRICT;
CREATE INDEX questions_by_score ON questions (score DESC, id, utterance) WHERE score > 0;
CREATE INDEX questions_by_example ON questions (example_key) WHERE score > 0;

CREATE TABLE question_contents (
  question TEXT PRIMARY KEY REFERENCES questions,
  posed TEXT NOT NULL
) STRICT;
CREATE TRIGGER questions_never_change BEFORE UPDATE ON question_contents
BEGIN SELECT RAISE(ABORT, 'a question never changes'); END;

CREATE TABLE answers (
  id INTEGER PRIMARY KEY,
  question TEXT NOT NULL REFERENCES questions,
  person TEXT NOT NULL,
  choice TEXT NOT NULL,
  also_accepts TEXT NOT NULL,
  flag TEXT,
  expert INTEGER NOT NULL,
  seconds REAL,
  same_utterance INTEGER NOT NULL,
  same_example INTEGER NOT NULL,
  event TEXT UNIQUE,
  at REAL NOT NULL
) STRICT;
CREATE INDEX answers_by_person ON answers (person);
CREATE TRIGGER answers_are_kept BEFORE DELETE ON answers
BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END;
CREATE TRIGGER answers_never_change BEFORE UPDATE OF question, choice, also_accepts, flag, expert ON answers
BEGIN SELECT RAISE(ABORT, 'answers are append-only'); END;

CREATE TABLE latest_answers (
  question TEXT NOT NULL REFERENCES questions,
  person TEXT NOT NULL,
  answer INTEGER NOT NULL REFERENCES answers,
  PRIMARY KEY (question, person)
) STRICT, WITHOUT ROWID;

CREATE TABLE explanations (
  id TEXT PRIMARY KEY,
  question TEXT NOT NULL REFERENCES questions,
  person TEXT NOT NULL,
  text TEXT NOT NULL,
  unread INTEGER NOT NULL,
  interpretation TEXT
) STRICT;
CREATE INDEX explanations_by_question ON explanations (question);

CREATE TABLE holds (
  person TEXT PRIMARY KEY,
  question TEXT NOT NULL REFERENCES questions,
  since REAL NOT NULL
) STRICT;
CREATE INDEX holds_by_question ON holds (question);

CREATE TABLE passes (
  utterance INTEGER NOT NULL REFERENCES utterances,
  person TEXT NOT NULL,
  expert INTEGER NOT NULL,
  PRIMARY KEY (utterance, person, expert)
) STRICT, WITHOUT ROWID;

CREATE TABLE spending (
  utterance INTEGER REFERENCES utterances,
  person TEXT,
  tokens INTEGER NOT NULL,
  at REAL NOT NULL
) STRICT;
CREATE INDEX spending_by_utterance ON spending (utterance);
CREATE INDEX spending_by_person ON spending (person, at);

CREATE TABLE model (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  revision INTEGER NOT NULL,
  last_answer INTEGER NOT NULL,
  fitted_at REAL NOT NULL,
  body TEXT NOT NULL
) STRICT;

CREATE TABLE leases (
  name TEXT PRIMARY KEY,
  token TEXT NOT NULL,
  pid INTEGER NOT NULL,
  expires INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`;
