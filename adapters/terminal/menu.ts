import type { CardButton } from "../../src/conversation/platform/card.js";

/** A label of at most this length, such as "A" or "Yes", is its own key. Other buttons are numbered. */
const MAX_KEY_LENGTH = 3;

/** The active buttons, indexed by the key that the user types. */
export class ButtonMenu {
  #buttons = new Map<string, CardButton>();
  readonly #history: CardButton[] = [];
  #lastNumber = 0;
  #expired = false;

  /**
   * Makes the next `add` start a new menu. The old buttons stay active until then, so that a typo does not discard
   * them.
   */
  expire(): void {
    this.#expired = true;
  }

  add(button: CardButton): string {
    if (this.#expired) [this.#buttons, this.#lastNumber, this.#expired] = [new Map(), 0, false];
    const usesLabelAsKey = button.label.length <= MAX_KEY_LENGTH && !/^\d/.test(button.label);
    const key = usesLabelAsKey ? button.label : String(++this.#lastNumber);
    this.#buttons.set(key.toLowerCase(), button);
    this.#history.push(button);
    return key;
  }

  /** Also searches the buttons that are no longer active. */
  findLatest(predicate: (button: CardButton) => boolean): CardButton | undefined {
    return this.#history.findLast(predicate);
  }

  /** Finds a button by its key, its full label, or an unambiguous prefix of its label. */
  find(input: string): CardButton | undefined {
    const query = input.toLowerCase();
    const prefixMatches = [...this.#buttons.values()].filter(({ label }) => label.toLowerCase().startsWith(query));
    const exactMatch = prefixMatches.findLast(({ label }) => label.length === query.length);
    const isUnambiguous = prefixMatches.length === 1 && query.length >= MAX_KEY_LENGTH;
    return this.#buttons.get(query) ?? exactMatch ?? (isUnambiguous ? prefixMatches[0] : undefined);
  }
}
