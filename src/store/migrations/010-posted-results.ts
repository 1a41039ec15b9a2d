export const POSTED_RESULTS_TABLE = `
-- What a post shows of the real data, so that updating the post does not change its numbers.
CREATE TABLE chat_results (
  post INTEGER PRIMARY KEY REFERENCES chat_posts,
  source TEXT NOT NULL,
  -- A hash of the programs. NULL once the result has been erased.
  programs TEXT,
  -- NULL until the query has ended, and once erased.
  content TEXT
) STRICT;
`;
