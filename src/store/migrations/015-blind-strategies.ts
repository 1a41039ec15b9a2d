export const BLIND_STRATEGIES_COLUMN = `
-- The bit set of content-blind strategies that explain the person's clicks up to this answer. Zero if none does.
ALTER TABLE answers ADD COLUMN blind_strategies INTEGER NOT NULL DEFAULT 0;
`;
