export const KNOWLEDGE_TABLES = `
-- Ids appear in pools and in buttons, so they are never reused.
CREATE TABLE conventions (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  source TEXT NOT NULL,
  topic TEXT NOT NULL,
  key TEXT NOT NULL,
  -- The term that an owner defined it for, or ''.
  term TEXT NOT NULL DEFAULT '',
  content TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'learned',
  -- The hashes of the keys that answers had rejected when an owner confirmed it.
  overruled_hashes TEXT NOT NULL DEFAULT '[]',
  -- The chat channel in which it first arose.
  channel TEXT,
  UNIQUE (source, topic, key, term)
) STRICT;

-- One row for each decision that an utterance's answers rejected, in favor of a convention or of something else.
CREATE TABLE convention_evidence (
  utterance INTEGER NOT NULL REFERENCES utterances,
  convention INTEGER REFERENCES conventions ON DELETE CASCADE,
  rejected_key TEXT NOT NULL,
  rejected TEXT NOT NULL,
  terms TEXT NOT NULL,
  answers TEXT NOT NULL
) STRICT;
CREATE INDEX convention_evidence_by_utterance ON convention_evidence (utterance);
CREATE INDEX convention_evidence_by_convention ON convention_evidence (convention);
CREATE INDEX convention_evidence_by_rejected_key ON convention_evidence (rejected_key);

CREATE TABLE convention_uses (
  convention INTEGER NOT NULL REFERENCES conventions ON DELETE CASCADE,
  utterance INTEGER NOT NULL REFERENCES utterances,
  -- 1 if the convention was applied without a question.
  is_settled INTEGER NOT NULL,
  -- 0 if the utterance's program does not follow it.
  is_followed INTEGER NOT NULL DEFAULT 1,
  PRIMARY KEY (convention, utterance)
) STRICT, WITHOUT ROWID;
CREATE INDEX convention_uses_by_utterance ON convention_uses (utterance);

-- pattern is a GLOB pattern for the shapes of the requests that may inherit the utterance's evidence.
CREATE TABLE templates (utterance INTEGER PRIMARY KEY REFERENCES utterances, pattern TEXT NOT NULL) STRICT;

CREATE TABLE template_uses (
  utterance INTEGER PRIMARY KEY REFERENCES utterances,
  template INTEGER NOT NULL REFERENCES utterances,
  -- The hash of the template's program at the time.
  program_hash INTEGER NOT NULL
) STRICT;
CREATE INDEX template_uses_by_template ON template_uses (template);
`;
