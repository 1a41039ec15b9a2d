import { CharSet } from "refa";

/** Automata cover the Basic Multilingual Plane only, where code units equal code points. */
export const MAX_CHAR_CODE = 0xffff;

export function createCharSet(characters: string): CharSet {
  const codes = characters.split("").map((character) => character.charCodeAt(0));
  return CharSet.empty(MAX_CHAR_CODE).union(codes.map((code) => ({ min: code, max: code })));
}

const lower = createCharSet("abcdefghijklmnopqrstuvwxyz");
const upper = createCharSet("ABCDEFGHIJKLMNOPQRSTUVWXYZ");

/** The character classes that requests refer to by name. */
export const CHARACTER_CLASSES = {
  digit: createCharSet("0123456789"),
  lower,
  upper,
  letter: lower.union(upper),
  special: createCharSet("-,;._+:!@#$%&^*="),
  any: CharSet.all(MAX_CHAR_CODE),
} as const;

export const SURROGATES: CharSet = CharSet.fromRange(MAX_CHAR_CODE, { min: 0xd800, max: 0xdfff });

/** Ordered from most to least readable. Easily confused characters (l, I, O, 0) come late. */
const COMMON_CHARACTERS =
  "abcdefghkmnpqrstuvwxyzij123456789ABCDEFGHJKLMNPQRSTUVWXYZ0olIO-_.!@#+=:;,$%&*^?/()[]<>{}~'\"|\\`";
const UNUSUAL_CHARACTERS = " éÉñßжЖ\t\n\r\u00a0";

export interface DisplayCharacters {
  /** The members of a character set to display it with, most readable first. */
  characters: string[];
  /** The index of the first of `characters` in `CHARACTERS_BY_PREFERENCE`. */
  rank: number;
  /** True if the set has no visible ASCII member. */
  isUnusual: boolean;
}

const CHARACTERS_BY_PREFERENCE = [...COMMON_CHARACTERS, ...UNUSUAL_CHARACTERS];
const findAlphanumericClass = (character: string): CharSet | undefined =>
  [CHARACTER_CLASSES.digit, lower, upper].find((set) => set.has(character.charCodeAt(0)));

/** `set` must not be empty. */
export function getDisplayCharacters(set: CharSet): DisplayCharacters {
  const members = CHARACTERS_BY_PREFERENCE.filter((character) => set.has(character.charCodeAt(0)));
  const best = members[0] ?? String.fromCharCode(findFirstVisibleCode(set));
  const characterClass = findAlphanumericClass(best);
  return {
    characters: characterClass ? members.filter((member) => characterClass.has(member.charCodeAt(0))) : [best],
    rank: members.length > 0 ? CHARACTERS_BY_PREFERENCE.indexOf(best) : CHARACTERS_BY_PREFERENCE.length,
    isUnusual: !COMMON_CHARACTERS.includes(best),
  };
}

function findFirstVisibleCode(set: CharSet): number {
  for (const code of set.characters()) if (/[\p{L}\p{N}\p{P}\p{S}]/u.test(String.fromCharCode(code))) return code;
  return set.ranges[0]?.min ?? 0;
}
