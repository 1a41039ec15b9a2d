/** A session expires after this long without an answer. */
const IDLE_TIMEOUT_MS = 60_000;
/** Each pending offer holds memory, and takes turns of the event loop from other background work. */
const MAX_PENDING_OFFERS = 16;

/**
 * Tracks who is currently answering private follow-up questions. Each of their answers can make the latest public card
 * obsolete, so no new public card is posted for that utterance until the session ends.
 */
export class FollowUpSessions {
  readonly #sessionsByPerson = new Map<string, { utterance: string; expiresAt: number }>();
  readonly #endedUtterances = new Set<string>();
  #pendingOfferCount = 0;

  /** Whether clicks arrive faster than their follow-up questions are found. */
  get isOverloaded(): boolean {
    return this.#pendingOfferCount >= MAX_PENDING_OFFERS;
  }

  trackOffer<Result>(offer: Promise<Result>): Promise<Result> {
    this.#pendingOfferCount++;
    return offer.finally(() => this.#pendingOfferCount--);
  }

  recordAnswer(person: string, utterance: string, now: number): void {
    if (this.#sessionsByPerson.get(person)?.utterance !== utterance) this.end(person);
    this.#sessionsByPerson.set(person, { utterance, expiresAt: now + IDLE_TIMEOUT_MS });
  }

  end(person: string): void {
    const session = this.#sessionsByPerson.get(person);
    if (session) this.#endedUtterances.add(session.utterance);
    this.#sessionsByPerson.delete(person);
  }

  isActive(utterance: string): boolean {
    return [...this.#sessionsByPerson.values()].some((session) => session.utterance === utterance);
  }

  /** Returns the ids of the utterances for which a session has ended since the previous call. */
  takeEndedUtterances(now: number): string[] {
    for (const [person, { expiresAt }] of this.#sessionsByPerson) if (expiresAt <= now) this.end(person);
    const ended = [...this.#endedUtterances];
    this.#endedUtterances.clear();
    return ended;
  }
}
