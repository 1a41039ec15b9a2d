export const DATE_VALIDITY_COLUMNS = `
-- The day on which words such as "last month" are read, and the day on which the program's fixed dates stop fitting them.
ALTER TABLE utterances ADD COLUMN as_of TEXT NOT NULL DEFAULT '';
ALTER TABLE utterances ADD COLUMN expires_on TEXT;
UPDATE utterances SET as_of = date(created_at / 1000, 'unixepoch', 'localtime');

-- Only the sandbox can tell which programs have such dates.
UPDATE utterances SET progress = json_remove(progress, '$.lastInspection'), work = max(work, 1)
WHERE status = 'verified' AND NOT discarded AND program GLOB '*[12][0-9][0-9][0-9]*';
`;
