import type { Store } from "../store.js";

/** The link from a follow-up to the request that it changes. Both are `UtteranceRecord.seq` values. */
export interface FollowUpLink {
  utterance: number;
  parent: number;
  /** The hash of the parent's verified program that the follow-up starts from. Null if there has been none. */
  programHash: number | null;
  /** 1 while the parent is verified with that program. */
  isBased: number;
}

const SELECT_LINKS = "SELECT utterance, parent, program_hash AS programHash, is_based AS isBased FROM follow_ups";

export function saveFollowUpLink(store: Store, link: FollowUpLink): void {
  store.run("REPLACE INTO follow_ups VALUES (@utterance, @parent, @programHash, @isBased)", link);
}

export function findFollowUpLink(store: Store, utterance: number): FollowUpLink | undefined {
  return store.get(`${SELECT_LINKS} WHERE utterance = ?`, utterance);
}

export function listFollowUpLinks(store: Store, parent: number): FollowUpLink[] {
  return store.all(`${SELECT_LINKS} WHERE parent = ?`, parent);
}
