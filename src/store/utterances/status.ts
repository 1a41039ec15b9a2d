export const STATUSES = ["preparing", "open", "verified", "disputed", "stuck", "failed", "stale"] as const;
export type Status = (typeof STATUSES)[number];
