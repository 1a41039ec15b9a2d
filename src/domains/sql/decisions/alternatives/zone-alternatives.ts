// Time zones that a candidate, the request, an owner's note or a comment in the schema names, or else common ones.

import { createRequire } from "node:module";
import { unique } from "../../../../collections.js";
import type { Decision } from "../decision.js";
import type { EditableQuery } from "../editable-query.js";
import { readsCalendarOfInstants } from "../kinds/time-zones.js";
import { type Alternative, createDecisionAlternative } from "./alternative.js";

const ODDS = { named: 0.35, guessed: 0.12 };
const MAX_ZONES = 2;
/** One zone on each side of UTC. The others of a side are asked about once people have chosen that one. */
const GUESSED_ZONES = new Map([
  ["America/New_York", ["America/Chicago", "America/Denver", "America/Los_Angeles", "America/Sao_Paulo"]],
  ["Europe/Berlin", ["Europe/London", "Europe/Athens", "Asia/Kolkata", "Asia/Singapore", "Australia/Sydney"]],
]);

const ZONE_ALIASES: [RegExp, string][] = [
  [/\b(Pacific [Tt]ime|US\/Pacific|P[SD]T)\b/, "America/Los_Angeles"],
  [/\b(Mountain [Tt]ime|US\/Mountain|M[SD]T)\b/, "America/Denver"],
  [/\b(Central [Tt]ime|US\/Central|C[SD]T)\b/, "America/Chicago"],
  [/\b(Eastern [Tt]ime|US\/Eastern|E[SD]T)\b/, "America/New_York"],
  [/\b(UK [Tt]ime|BST)\b/, "Europe/London"],
  [/\b(Central European|CES?T)\b/, "Europe/Berlin"],
  [/\b(India [Tt]ime|IST)\b/, "Asia/Kolkata"],
  [/\b(Japan [Tt]ime|JST)\b/, "Asia/Tokyo"],
  [/\bAE[SD]T\b/, "Australia/Sydney"],
];

const IANA_NAME = /\b(Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)(\/[A-Z][\w-]+)+/g;
const PLACE = String.raw`\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)*`;
/** In a request, a city alone is more likely a value to filter by, as in "sales in Paris". */
const CITY_IN_REQUEST = new RegExp(`${PLACE}(?= time)`, "gu");
const CITY_IN_COMMENT = new RegExp(`(?<=\\bin )${PLACE}|${CITY_IN_REQUEST.source}`, "gu");
/** A smaller city counts only if its province or country is named too. */
const MIN_POPULATION = 200_000;

function findCityTimeZone(name: string, text: string): string | undefined {
  // Loaded on demand, since few sources need its 2 MB of data.
  const { lookupViaCity }: typeof import("city-timezones") = createRequire(import.meta.url)("city-timezones");
  const cities = lookupViaCity(name).sort((a, b) => b.pop - a.pop);
  const city =
    cities.find(({ province, country }) =>
      [province, country].some((area) => area && text.includes(`${name}, ${area}`)),
    ) ?? cities.find(({ pop }) => pop >= MIN_POPULATION);
  return city?.timezone;
}

function findMentionedTimeZones(text: string, cityPattern: RegExp): string[] {
  return [
    ...(text.match(IANA_NAME) ?? []).filter(isTimeZone),
    ...ZONE_ALIASES.flatMap(([pattern, zone]) => (pattern.test(text) ? zone : [])),
    ...(text.match(cityPattern) ?? []).flatMap((name) => findCityTimeZone(name, text) ?? []),
  ];
}

function isTimeZone(name: string): boolean {
  try {
    return !!Temporal.Now.zonedDateTimeISO(name);
  } catch {
    return false;
  }
}

/** `texts` are the request and the owners' notes. */
export function findTimeZoneAlternatives(
  query: EditableQuery,
  decisions: Decision[],
  texts: string[],
  candidateDecisions: Decision[],
): Alternative[] {
  const current = decisions.find(({ kind }) => kind === "time-zone");
  if (!current) return [];
  const dateComments = query.analysis.schema.tableDefinitions.flatMap(({ columns }) =>
    columns.flatMap(({ type, description }) => (type === "timestamp" && description) || []),
  );
  const zones = unique([
    ...findMentionedTimeZones(texts.join("\n"), CITY_IN_REQUEST),
    ...candidateDecisions.flatMap(({ kind, value }) => (kind === "time-zone" && value) || []),
    ...findMentionedTimeZones(dateComments.join("\n"), CITY_IN_COMMENT),
  ]);
  const createAlternatives = (values: string[], odds: number): Alternative[] =>
    values.map((value) => createDecisionAlternative([{ ...current, value }], ["local-time"], odds));
  if (zones.length > 0 || !readsCalendarOfInstants(query))
    return createAlternatives(zones.filter((zone) => zone !== current.value).slice(0, MAX_ZONES), ODDS.named);
  // An instant has no calendar day of its own, so the database's zone is only a guess too.
  const guesses = current.value === null ? [...GUESSED_ZONES.keys()] : (GUESSED_ZONES.get(current.value) ?? []);
  return createAlternatives(guesses, ODDS.guessed);
}
