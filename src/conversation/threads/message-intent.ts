// What the words of a message say of its purpose. They are English only: the model reads whatever they leave open.

import type { MessageIntent } from "../../store/chat/inbox.js";

/** Emoji and pleasantries. */
const CHATTER =
  /:[\w+-]+:|\b(?:thanks?|thank you|thx|ty|cheers|ok(?:ay)?|great|nice|cool|perfect|awesome|good|looks good|got it|makes sense|wow|lol|hi|hello|hey|help|a lot|so much|all)\b/gi;
const SCHEDULE_VERB = "(?:send|post|run|schedule|repeat|share|refresh)(?: (?:me|us|this|that|it|here|to))*";
const PERIOD = String.raw`(?:minute|hour|morning|evening|\w*day|week|month|quarter|year)s?`;
const SCHEDULE = new RegExp(
  String.raw`^(?:(?:${SCHEDULE_VERB} )?every (?:other |\d+\w* )?${PERIOD}\b|${SCHEDULE_VERB} (?:daily|weekly|monthly|(?:each|on) ${PERIOD})\b)`,
  "i",
);
const CARD_REFERENCE =
  /\b(?:[Oo]ption|[Cc]hose|[Pp]icked|[Pp]refer|[Nn]ot) [A-F]\b|^[A-F](?: is|,|:)|\b[Ee]xample\b|\b[Nn]one of these\b|\bI (?:chose|picked|clicked)\b/;
const COMPLAINTS = [
  /\b(?:this|that|it|these|those|something|(?:number|result|total|figure|answer|chart)s?)(?:'s| is| are| looks?| seems?| feels?| must be)(?: (?!not\b)\w+){0,2} (?:wrong|incorrect|off|too (?:high|low|big|small))\b/i,
  /^(?:(?:looks|seems|still|way) )*(?:wrong|incorrect|too (?:high|low))\b/i,
  /(?:\bnot|n't|cannot)(?: be| look| seem| sound| think (?:this|that|it)(?: is|'s))? (?:right|correct)\b/i,
  /(?:\bnot|n't) (?:match|add up)\b/i,
  /\b(?:says|shows|reports) (?:it's |it is )?\p{Sc}?\d/iu,
];
const EXPLANATION = /\b(?:because|should(?:n't)?|means?|(?:do|does)(?: not|n't) count)\b/i;
const QUESTION_WORD = /^(?:what|which|who|how|when|where|list|show|give)\b/i;
const FOLLOW_UP =
  /^(?:(?:and|now|but) )?(?:(?:what|how) about|(?:the )?same (?:for|by|but|in|with)|by|per|(?:split|group|sort|break|filter) (?:it|this|that|by|down)|excluding|including)\b/i;
/** These also start statements, as in "only paid orders count". */
const FOLLOW_UP_IF_ASKED = /^(?:and|now|but|only|just|for|in|without|last|this|versus|vs)\b/i;
const REFERENCE_TO_RESULT = /\b(?:it|that|those|these|them|this(?! (?:day|week|month|quarter|year)))\b/i;
const COURTESY = /^(?:(?:thanks|thank you|ok(?:ay)?|great|nice|please|(?:can|could) you)[\s,.!]+)+/i;

/** Returns the intent that the words of `message`, a reply to a result, suggest. */
export function classifyMessageWords(message: string): MessageIntent {
  if (!/[\p{L}\p{N}]/u.test(message.replace(CHATTER, ""))) return "chatter";
  const text = message.replaceAll("’", "'").replace(COURTESY, "");
  if (SCHEDULE.test(text)) return "schedule";
  if (CARD_REFERENCE.test(text)) return "explanation";
  const isQuestion = QUESTION_WORD.test(text);
  const isAsked = text.endsWith("?");
  if (!isQuestion && COMPLAINTS.some((pattern) => pattern.test(text))) return isAsked ? "unsure" : "complaint";
  if (!isAsked && !isQuestion && EXPLANATION.test(text)) return "explanation";
  if (FOLLOW_UP.test(text) || (isAsked && FOLLOW_UP_IF_ASKED.test(text))) return "follow-up";
  return isQuestion && !REFERENCE_TO_RESULT.test(text) ? "question" : "unsure";
}

/** Returns the part of a schedule request that says when, such as "every Monday at 9". */
export function stripScheduleVerb(message: string): string {
  return message.replace(COURTESY, "").replace(new RegExp(`^${SCHEDULE_VERB} `, "i"), "");
}
