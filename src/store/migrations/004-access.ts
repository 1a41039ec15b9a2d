const RENAMED = "person != normalize_person_name(person)";

export const ACCESS_TABLES = `
-- The settings that decide what is verified, shared by every process that opens the home.
CREATE TABLE verification_settings (
  name TEXT PRIMARY KEY,
  value REAL NOT NULL
) STRICT;

-- The number of updates of each source name, in lower case. It survives removal, so a slower command sees that too.
CREATE TABLE source_versions (
  name TEXT PRIMARY KEY,
  version INTEGER NOT NULL
) STRICT;

-- The chat channel in which the utterance was submitted, as "platform:channel".
ALTER TABLE utterances ADD COLUMN channel TEXT AS (iif(
  json_type(origin, '$.platform') = 'text' AND json_type(origin, '$.channel') = 'text',
  (origin ->> 'platform') || ':' || (origin ->> 'channel'), NULL));
CREATE INDEX utterances_by_channel ON utterances (channel) WHERE channel IS NOT NULL;

-- Every channel that is not listed is treated as private.
CREATE TABLE chat_public_channels (
  channel TEXT PRIMARY KEY
) STRICT;
INSERT INTO chat_public_channels VALUES ('terminal:terminal');

-- Merges the spellings of each person's name. Their utterances are recomputed, and the model is fitted again.
UPDATE utterances SET unsettled = 1 WHERE seq IN (
  SELECT utterance FROM questions JOIN answers ON question = questions.id WHERE ${RENAMED});
DELETE FROM model WHERE EXISTS (SELECT 1 FROM answers WHERE ${RENAMED});
UPDATE answers SET person = normalize_person_name(person) WHERE ${RENAMED};
DELETE FROM latest_answers;
INSERT OR IGNORE INTO latest_answers SELECT question, person, id FROM answers ORDER BY at DESC, id DESC;
UPDATE explanations SET person = normalize_person_name(person) WHERE ${RENAMED};
UPDATE spending SET person = normalize_person_name(person) WHERE ${RENAMED};
UPDATE OR REPLACE chat_people SET person = normalize_person_name(person) WHERE ${RENAMED};
DELETE FROM holds WHERE ${RENAMED};
DELETE FROM passes;
UPDATE chat_topics SET asker = normalize_person_name(asker);
UPDATE utterances SET asker = normalize_person_name(asker), approved_by = normalize_person_name(approved_by);
UPDATE utterances SET progress = json_set(progress, '$.beforeStale.approvedBy',
  normalize_person_name(progress ->> '$.beforeStale.approvedBy')) WHERE progress ->> '$.beforeStale.approvedBy' NOT NULL;
`;
