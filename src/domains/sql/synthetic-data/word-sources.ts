import type { Faker } from "@faker-js/faker";
import { capitalize } from "../../display-names.js";

/** A fixed list with the most ordinary words first, or a function that generates one word. */
export type WordSource = readonly string[] | ((faker: Faker) => string);

const generateFirstName: WordSource = (faker) => faker.person.firstName();
const generateFullName: WordSource = (faker) => `${faker.person.firstName()} ${faker.person.lastName()}`;
// City names are fictional, because a real city in the wrong country makes readers distrust the table.
const generateCity: WordSource = (faker) =>
  faker.helpers.arrayElement(["Port #", "Lake #", "#ville", "#ford", "#field"]).replace("#", faker.person.firstName());
const generateCompany: WordSource = (faker) =>
  `${faker.person.lastName()} ${faker.helpers.arrayElement(["Ltd", "Inc", "Co"])}`;
const generateTitle: WordSource = (faker) => `${capitalize(faker.color.human())} ${capitalize(faker.animal.type())}`;
const splitList = (words: string): string[] => words.split(", ");

const PERSON_NOUNS =
  "person|people|customer|client|employee|staff|user|member|student|teacher|author|owner|manager|contact|patient|" +
  "doctor|driver|player|singer|artist|actor|director|composer|guest|agent|coach|captain|commander|winner|buyer|seller|" +
  "contestant|professional|candidate|applicant|participant|visitor|passenger|athlete|pupil|highschooler|professor|" +
  "instructor|nurse|pilot|writer|editor|reviewer|conductor|engineer|worker|rep|representative|friend|child|parent";
const COMPANY_NOUNS =
  "company|supplier|vendor|maker|manufacturer|publisher|brand|employer|carrier|shipper|airline|bank";

/** Word sources by column name suffix. The first match is used. */
const WORD_SOURCES: [string, WordSource][] = [
  ["e ?mail( address)?", (faker) => `${faker.person.firstName().toLowerCase()}@example.com`],
  ["url|website|homepage|home page|link", (faker) => `example.com/${faker.animal.type()}`],
  ["(phone|telephone|mobile|cell|fax)( number| no)?", (faker) => `555-01${faker.string.numeric(2)}`],
  ["ip( address)?", (faker) => `192.0.2.${faker.number.int({ min: 1, max: 99 })}`],
  ["(zip|postal|post) ?code|zip", (faker) => faker.location.zipCode("##000")],
  ["(first|given|fore|f|middle|nick|display) ?name", generateFirstName],
  ["(last|family|sur|l) ?name", (faker) => faker.person.lastName()],
  ["user ?name|login|handle", (faker) => faker.person.firstName().toLowerCase()],
  ["file( name)?|path", (faker) => `${faker.animal.type()}.pdf`],
  ["time ?zone|tz", splitList("Asia/Tokyo, America/New_York, Europe/Paris, UTC, America/Denver, Asia/Dubai")],
  ["gender|sex", splitList("Female, Male")],
  ["courtesy|salutation", splitList("Ms., Mr., Dr., Mrs.")],
  [
    "(address|street)( line)?( \\d)?",
    (faker) => `${faker.number.int({ min: 1, max: 40 })} ${faker.person.lastName()} St`,
  ],
  [
    "country (code|abbrev|abbreviation|iso)",
    splitList("FR, JP, BR, CA, KE, IN, ES, NO, PE, IT, MX, EG, CL, PL, GH, NZ"),
  ],
  ["(state|province) code", (faker) => faker.location.state({ abbreviated: true })],
  [
    "country|nation|nationality|citizenship",
    splitList("France, Japan, Brazil, Canada, Kenya, India, Spain, Norway, Peru, Italy, Mexico, Egypt, Chile, Ghana"),
  ],
  ["continent", splitList("Europe, Asia, Africa, Oceania, South America, North America")],
  ["state|province", (faker) => faker.location.state()],
  ["county", (faker) => faker.location.county()],
  [
    "region|district|territory|zone|area",
    splitList("North, South, East, West, Central, Coast, Hills, Valley, Lakes, Islands"),
  ],
  ["city|town|hometown|location|place|birthplace|origin|destination|venue|branch|airport|station|port", generateCity],
  ["currency( code)?", splitList("USD, EUR, GBP, JPY, CAD, CHF")],
  ["language|locale", splitList("English, French, Spanish, German, Hindi, Arabic, Dutch, Polish, Korean, Greek")],
  ["colou?r", splitList("Red, Blue, Green, Black, White, Yellow, Brown, Grey, Pink, Orange")],
  ["status|stage", splitList("Open, Closed, Pending, On hold, Cancelled, Draft")],
  ["priority|severity|level|risk", splitList("High, Low, Medium, Urgent")],
  ["result|outcome", splitList("Won, Lost, Drawn, Undecided")],
  ["size", splitList("Small, Large, Medium, Tiny, Huge")],
  ["tier|plan|segment", splitList("Basic, Plus, Premium, Trial, Team")],
  ["grade|rating", splitList("A, B, C, D, E")],
  ["payment( method| type)?", splitList("Card, Cash, Transfer, Voucher")],
  ["channel", splitList("Web, Shop, Phone, Email, Partner")],
  ["frequency|period", splitList("Weekly, Monthly, Yearly, Daily")],
  ["weekday|day", splitList("Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday")],
  ["month", splitList("March, June, January, April, May, July, October, December")],
  ["department|dept|division", splitList("Sales, Finance, Support, Design, Legal, Research, Marketing, Transport")],
  [`role|job|occupation|position|profession|(job|${PERSON_NOUNS}) title`, (faker) => faker.person.jobType()],
  ["course|subject|major", splitList("History, Maths, Biology, Music, Physics, Art, Drama, Law, Chemistry, Geography")],
  ["genre", splitList("Jazz, Rock, Pop, Folk, Blues, Soul, Classical, Reggae")],
  ["breed", splitList("Beagle, Poodle, Collie, Boxer, Husky, Pug, Terrier, Spaniel")],
  ["species|animal", (faker) => capitalize(faker.animal.type())],
  ["pet|dog|cat", (faker) => faker.animal.petName()],

  ["category", (faker) => faker.commerce.department()],
  ["product|item|article", (faker) => faker.commerce.product()],
  ["school|college|university", (faker) => `${faker.person.lastName()} School`],
  ["stadium|arena|park", (faker) => `${faker.person.lastName()} Park`],
  ["shop|store", (faker) => `${faker.person.lastName()}'s`],
  ["team|club", (faker) => `${capitalize(faker.color.human())} Stars`],
  ["industry|sector", splitList("Retail, Finance, Health, Media, Energy, Travel, Farming, Software")],
  ["source|medium", splitList("Search, Referral, Social, Email, Event, Ad")],
  ["feature|action", splitList("Export, Search, Upload, Share, Print, Comment")],
  ["warehouse|office|site", generateCity],
  ["reason|cause", splitList("Too costly, Too slow, Not needed, Mistake, Moved, Other")],
  [`${COMPANY_NOUNS}|account|organi[sz]ation|org|tenant|workspace|merchant`, generateCompany],
  ["\\w+ed (by|to)|(written|made|sold|sent|led|run|won) by|assignee", generateFullName],
  [PERSON_NOUNS, generateFullName],
  ["title|song|track|album|film|movie|book|show|playlist|concert|event|project|theme", generateTitle],
  [
    "note|comment|remark|description|detail|text|body|message|summary",
    splitList(
      "Looks good, Needs a check, Ask again, All done, See file, No change, Call back, Very new, Running late, Half done",
    ),
  ],
];
const COMPILED_WORD_SOURCES = WORD_SOURCES.map(
  ([suffixPattern, wordSource]) => [new RegExp(`\\b(${suffixPattern})$`), wordSource] as const,
);

/** Chooses a word source by the column's `phrase` or, for a generic one such as "name", by the table's `entityName`. */
export function findWordSource(phrase: string, entityName: string): WordSource | undefined {
  const findBySuffix = (words: string): WordSource | undefined =>
    COMPILED_WORD_SOURCES.find(([pattern]) => pattern.test(words))?.[1];
  if (/^(name|title|label|full name)$/.test(phrase)) {
    return (
      findBySuffix(`${entityName} ${phrase}`) ??
      findBySuffix(entityName) ??
      (phrase === "full name" ? generateFullName : undefined)
    );
  }
  // "region name" and "region description" both hold regions.
  return (
    findBySuffix(phrase.replace(/ (description|desc|\d+)$/, "")) ??
    findBySuffix(phrase.replace(/ (full )?name$/, "")) ??
    findBySuffix(phrase)
  );
}
