export const CARELESS_CLICK_COLUMNS = `
-- Why the answer does not count: 'too-fast', 'position' or 'size'. Such an answer is not in latest_answers.
ALTER TABLE answers ADD COLUMN careless TEXT;
CREATE INDEX answers_careless ON answers (person, question) WHERE careless IS NOT NULL;

-- The log-likelihood ratio of the person's run of first, or largest, options up to this answer. Zero ends a run.
ALTER TABLE answers ADD COLUMN position_log_ratio REAL NOT NULL DEFAULT 0;
ALTER TABLE answers ADD COLUMN size_log_ratio REAL NOT NULL DEFAULT 0;
`;
