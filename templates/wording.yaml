# Everything that apel says in chat. Edit freely, and restart the bot.
# All of it is plain text. Keep each {placeholder} as it is spelt; `one` and `other` are chosen by {count}.

words:
  and: and
  yes: "yes"
  no: "no"
  others: { one: 1 other, other: "{count} others" }
  elsewhere: a colleague on {platform}
  forgotten: somebody

table:
  noResults: No results
  empty: "{table}: there are none."
  blank: (blank)
  # A cell of a card that has no value.
  "null": (none)
  cents: "{amount} cents"
  pence: "{amount} pence"
  datesIn: "{table} (dates in {period})"
  everyRow: "In every row: {values}."
  everyRowParent: "{parent} ({values})"
  everyRowValue: "{column} is {value}"
  notInState: not {state}
  namesakes: Some {rows} share a name.
  continued: "Same rows, more columns:"
  rest: (continued)
  link: "{column} refers to {target} in {table}."
  hiddenByMerging:
    one: "1 row of {parent} has no partner in {child}, so merging leaves it out here."
    other: "{count} rows of {parent} have no partner in {child}, so merging leaves them out here."

option:
  value: "{name}: {value}"
  describedValue: "{name}: {value} ({description})"
  described: "{name}: {description}"
  thisOrder: "{name} (in this order)"
  anyOrder: "{name} (in any order)"
  columns: "Columns: {headers}"
  result: Result
  marks: "{mark} marks where options differ."

card:
  madeUp: "Suppose only this made-up data:"
  partlyReal: "Suppose only this partly real data:"
  prompt: Which answer is right?
  promptAgain: Which answer is right for “{request}”
  sameRequest: Same request, new example
  sameTables: Same tables, new request
  private: Nobody else sees what you choose.
  tally:
    one: 1 answer so far. Nobody else sees what you choose.
    other: "{count} answers so far. Nobody else sees what you choose."

# At most 38 characters each.
button:
  moreKnowledge: More
  conventionExample: See the example
  confirmConvention: Make it a rule
  retractConvention: Retract
  none: None of these
  unsure: Not sure
  merge: Merge
  allColumns: All columns
  plainTables: Plain tables
  picture: Picture
  stop: Stop
  next: Next question
  answer: Answer it
  change: Change answer
  explain: Explain
  why: Say what is right
  whyNot: Why not {choice}?
  sayMore: Say what confused you
  ambiguous: This is ambiguous
  confusing: This is confusing
  check: Check again
  undo: Undo
  erase: Delete my words
  tutorial: Tutorial
  nextLesson: Next lesson
  result: Show result
  status: Show status
  seeQuestion: See the question
  example: Example {number}
  numbered: Open {number}
  run: Run on real data
  details: Details
  runAgain: Run again
  download: Download CSV
  retry: Try again
  review: Review
  queue: Back to the review list
  more: More
  approve: Approve {number}
  supply: Supply a program
  override: Approve anyway
  reword: Reword
  split: Split in two
  reopen: Reopen
  read: Mark as read
  discard: Discard
  confirmDiscard: Yes, discard it
  # The next three are also the titles of forms.
  followUp: Follow up
  wrong: This looks wrong
  schedule: Schedule
  sayWhatIsWrong: Say what is wrong
  keep: The result stands
  share: Share with colleagues
  isFollowUp: A follow-up question
  isComplaint: The result looks wrong
  isExplanation: An explanation
  isChatter: Not meant for apel
  cancelSchedule: Cancel schedule
  cancelNumbered: Cancel {number}

receipt:
  saved: "Saved: {choice}, for “{request}”"
  changed: "Changed to {choice}, for “{request}”"
  first: Thank you for your first answer. You can change it at any time. The tutorial takes two minutes.
  whyNone: What should the answer have been? A sentence helps me find a better program.
  whyNot: I would have guessed {choice}, and I may well be wrong. Why not {choice}?

careless:
  too-fast: That click came sooner than the card can be read, so I have not counted it. Please have a look and choose again.
  position: >-
    You chose the first option many times in a row, so I have set those answers aside. If you meant them, choose the
    same option here again and they all count.
  size: >-
    You chose the largest option many times in a row, so I have set those answers aside. If you meant them, choose the
    same option here again and they all count.

run:
  done: That is all I have for you on this request. Thank you.
  verified: That settles it. The card now leads to the result. Thank you.
  nothing: There is nothing to ask you just now.
  stopped: Stopped. Thank you. /apel next carries on whenever you like.
  muted: Muted. I will not ping you or offer you follow-ups. Cards and /apel next still work, and /apel unmute undoes this.
  unmuted: Unmuted. I will offer you follow-ups again.

ask:
  accepted: I am working on it, and will post a question in this channel.
  verified: That request is verified already. I am posting its current result in this channel.
  working: Working on it…
  expired: The query that was verified for these words has fixed dates, as of {date}. That period has moved on.
  already: That request is being asked about here already.
  cannotPost: "I cannot post in this channel: {reason} I will keep trying. Meanwhile, you can answer in private."
  empty: "Say what you want, such as: /apel ask Which customers spent the most?"
  noSource: >-
    There is no database to ask about here. Whoever runs the bot can add one.
    For a pattern, write: /apel ask regex: two capitals and then four digits
  whichSource: "Start with the source's name, such as: /apel ask {first}: your request. Here there are {sources}."
  noModel: >-
    No language model is set, so I cannot write programs for a new request. Whoever runs the bot can set APEL_MODEL_URL
    and APEL_MODEL. Or an owner can supply the request with its candidates, by /apel upload.
  tooMany: You have reached the limit of {most} requests a day. It starts afresh at midnight UTC.

post:
  asks: "{asker} asks:"
  newerCard: A newer example is in the thread.
  closed: This question is closed.
  closedVerified: Verified, so this question is closed.
  parked: Parked, since nobody was answering. It is still open to anyone who has a moment.
  superseded: What this message said no longer stands.
  reopened: This was verified, but is in doubt again. Please do not rely on the earlier program until it is settled.
  doubtedBy: That answer is from {people}.
  reminder: This still needs an answer. I will not remind anybody again.
  reminderFor: "{people}: this still needs an answer, if you have half a minute. I will not ask again. /apel mute stops all pings."
  reading: "{person}: Read as: {words}."
  readingGone: This reading was withdrawn.
  unreadable: I cannot read replies in this thread, so that one was not kept. Please use the Explain button, or mention me in the reply.
  tooLong: That reply is over the limit of {most} characters, so it was not kept. Shorten it and I will read it again.
  withdrawn: This question was withdrawn, because it showed values that are no longer shared.
  hidden: This is no longer available in this channel.
  spare: (Nothing more here.)

# Responses to mentions, direct messages and replies.
message:
  accepted: I am working on “{request}” The result will come in this thread.
  acceptedHere: I am working on “{request}” The result will come in this channel.
  # A follow-up as a complete question, if no model has reworded it.
  joined: "{request} Follow-up: {reply}"
  unsure: "{person}: I am not sure what you meant. Which is it?"
  noResult: I do not know which result you mean. Please say that in its thread, or use the buttons under it.
  settled: That message has been dealt with already.
  ignored: I have done nothing with that message.
  unreadable: I cannot read replies here unless they mention me. Please mention me, or use the buttons under the result.
  help: >-
    Ask me a question about your data, such as: Which customers spent the most? Reply to a result to follow it up, to
    say that it looks wrong, or to have it posted every Monday. /apel help lists my commands.
  command: That is a command. In a channel, type /apel {name}
  unshared: >-
    Only you can see this request. Verifying it takes colleagues' answers too, and reviewing it takes an owner, so
    they need to see it.
  shared: Shared. Colleagues and owners can see it in the team's channel.
  sharedWithoutChannel: Shared. Colleagues find it with /apel next, and owners with /apel review.
  threadName: apel
  label: What else would you like to know?
  hint: For example, "and by region?" or "what about last month?"

complaint:
  saved: Thank you. It is on the owners' review list.
  notice: "{person} says that the result of “{request}” looks wrong. It is waiting for an owner."
  noticeFor: "{owners}: {person} says that the result of “{request}” looks wrong."
  resolved: "{person} said that the result of “{request}” looked wrong. An owner has reviewed it."
  withdrawn: The report that this looks wrong was withdrawn.
  warning: Somebody says that this looks wrong. An owner has yet to review it.
  label: What looks wrong?
  hint: Say what you expected, such as "Stripe says 244". Only owners read it.
  said: "{person} says that it looks wrong: {words}"
  clicked: "{person} says that it looks wrong."

schedule:
  created: "I will post “{request}” in this channel {recurrence}. The next time is {date}."
  createdLocally: "I will show “{request}” {recurrence}, or when you next open this chat. The next time is {date}."
  recurrence: "{days} at {time} ({timeZone})"
  daily: every day
  weekdays: every weekday
  weekly: every {days}
  monthly: on day {day} of every month
  list: "Scheduled in this channel:"
  line: "{number}. “{request}” {recurrence}, by {person}. Next: {date}."
  empty: Nothing is scheduled in this channel. Reply "every Monday" to a verified result to start.
  run: Scheduled for {date}.
  missed:
    one: It also stands for 1 earlier run, which fell due while I was not running.
    other: It also stands for {count} earlier runs, which fell due while I was not running.
  skipped: This scheduled run has no result.
  canceled: That schedule is canceled.
  label: When should I post it in this channel?
  hint: For example, "every Monday", "every weekday at 8:30" or "monthly at 9am Europe/Berlin".
  usage: >-
    I did not understand when. Say, for example, "every day", "every weekday at 8:30", "every Monday and Thursday at
    5pm America/New_York" or "every month on the 2nd".
  commandUsage: Give a request's id and then when, as in /apel schedule 3f9a1c20be every Monday. Or reply "every Monday" to its result.
  badDay: Not every month has a day {day}. Choose one from 1 to {most}.
  badTimeZone: There is no time zone "{name}". Use a name such as Europe/Berlin, America/New_York or UTC.
  notVerified: Only a verified request can be scheduled. Ask again once it is verified.
  notYours: Only the person who made that schedule, or an owner, can cancel it.
  tooMany: This channel has reached the limit of {most} schedules. /apel schedules lists them, so that you can cancel one.

label:
  preparing: Preparing
  open: Open
  verified: Verified
  disputed: Disputed
  stuck: Stuck
  failed: Failed
  stale: Stale
  discarded: Discarded

state:
  preparing: I am preparing the first question.
  open: Not verified yet. It needs more answers.
  verified: Verified.
  disputed: Disputed, so it goes to an owner (/apel review).
  stuck: Stuck, so it goes to an owner (/apel review).
  failed: I could not prepare this request.
  stale: Stale, so it goes to an owner (/apel review).
  discarded: An owner has reworded this request or set it aside.

outcome:
  for: "For {people}:"
  answers: This answers “{request}”
  verified: Verified
  portable: The same, for other tools
  best: Best so far, not verified ({confidence})
  safest: Least risky, when a nearly right answer counts for something
  alsoSafest: It is also the least risky program, when a nearly right answer counts for something.
  dropped:
    one: "1 candidate was dropped: {reason}"
    other: "{count} candidates were dropped. The first: {reason}"
  thanks: Thank you, {people}.
  thanksAll: Thank you to all who helped.
  reference: Request {id} on {source}
  gives: The verified program gives {choice}.
  youChose: You chose {choice}.

evidence:
  heading: Evidence
  confidence: Given the answers, it is {confidence} likely to be right.
  approved: Approved by {owner}, as an owner.
  example: Example {number}
  textExample: Example {number} ({text})
  agreed: "{example}: {people} chose {choice}, as this program does."
  mostAgreed: "{example}: {people} chose {choice}, as this program does; {count} chose otherwise."
  nobodyAgreed:
    one: "{example}: the 1 answer went against this program."
    other: "{example}: the {count} answers went against this program."
  ruledOut: Ruled out by example {number}
  ruledOutCount:
    one: "Ruled out: 1 other reading."
    other: "Ruled out: {count} other readings."
  moreRuledOut:
    one: 1 other reading was ruled out too.
    other: "{count} other readings were ruled out too."
  assumptionCount: { one: "Checked on the data: 1 assumption.", other: "Checked on the data: {count} assumptions." }
  assumptions: "Checked on the data: {list}."
  untested: "Caveat: {what}"
  auditConfirmed: The program that was submitted for audit is confirmed.
  auditUndecided: Submitted for audit, and neither confirmed nor refuted
  auditRefuted: Submitted for audit, and refuted
  auditRefutedBy: Submitted for audit, and refuted by example {number}

explain:
  empty: That was empty, so nothing was changed.
  kept: Thank you. Your words are kept with your answer, and owners can read them.
  notThis: "Not {choice}: {words}"
  supports: for {choices}
  opposes: against {choices}
  readAs: "Read as: {words}."
  noReading: I have not read your words as favouring any option.
  stillReading: I have not read your words yet.
  undone: Undone. Your words are kept, but no longer count for or against any option.
  erased: Your words are deleted. Your answer stays.
  notYours: Only the person who wrote that can change it.
  reopened: This request was reopened after you answered. Please answer it again first.
  confusing: Noted as confusing. Thank you.
  ambiguous: Noted as ambiguous. Thank you.
  ambiguousMarked: Noted as ambiguous, with {choices} as acceptable. Thank you.

# Titles have at most 24 characters, labels 45 and hints 100.
form:
  explainTitle: Explain
  explain: What should I know?
  whyNone: What should the answer have been, and why?
  whyNot: Why not {choice}?
  explainHint: Give the reason, not only the difference. For example, "refunded orders do not count".
  ambiguousTitle: This is ambiguous
  accepted: Mark every option that could be right
  ambiguity: What could be read in two ways?
  supplyTitle: Supply a program
  program: The program, such as a SQL query
  programHint: It is checked at once against every example that people answered.
  overrideHint: It is verified in your name. Answers that contradict it are no longer used as tests.
  rewordTitle: Reword
  wording: The request in clearer words
  splitTitle: Split in two
  firstWording: The first request
  secondWording: The second request
  uploadTitle: Upload requests
  uploadHint: One request a line, or CSV, JSONL, or Spider or BIRD JSON.
  auditTitle: Audit programs
  auditHint: CSV, JSONL or JSON, with a "question" and its "sql" in each entry.
  file: File

picture:
  alt: The example's tables, with matching keys in one colour
  caption: Cells of one colour belong together. These are the tables for “{request}”

status:
  empty: There are no requests here yet. Start with /apel ask.
  counts: "Requests: {counts}."
  yours: Your latest
  verified: Latest verified
  line: "{number}. {label}: {request}"
  showWhich: Give a request's id, or pick one from /apel status.
  sources: "You can ask about these here:"
  sourcesNote: "Name one first, as in /apel ask regex: two capitals and then four digits"

answer:
  closed: Results from the real data of {source} are not shown in chat. An owner can allow it in the source's settings.
  noProgram: This request has no query that I could run just now.

result:
  value: "{header}: {value}"
  rows: { one: 1 row, other: "{number} rows" }
  moreRows: more than {number} rows
  firstRows: These are the first {count} of {total}.
  firstColumns: These are the first {count} of {total} columns.
  fileCut: The file has only the first {count} rows.
  hidden-level: "Not shown, because this source shows only numbers and shared columns: {columns}."
  hidden-unverified: "Not shown, because only owners see private columns before a request is verified: {columns}."
  hidden-small: "Not shown where it comes from fewer than {count} rows, because those are private: {columns}."
  asOf: Data as of {time} UTC.
  running: The query is still running. Its result will appear here.
  slow: The query is slow, so its result is not here. Run on real data waits for it.
  tooSlow: The queries are too slow to wait for here.
  failed: Something went wrong on my side, so there is no result.
  erased: The result was removed, because an owner changed what this source shares.
  chart: "{measure} by {labels}"
  chartFirst: "First {count}: {measure} by {labels}"
  chartLatest: "Latest {count}: {measure} by {labels}"
  provisionalTitle: "Provisional: {answer}"
  provisional: This is not verified, and may change as colleagues answer.
  provisionalGone: The provisional answer that was here no longer applies.
  between: between {low} and {high}
  range: That is the range of the {count} leading readings of the request.
  readingsAgree: The leading readings of the request all give this result.
  readingsDiffer: This is the likeliest reading of the request. Others may give different results.

review:
  empty: Nothing is waiting for an owner.
  queue: "{count} requests are waiting for an owner."
  rival: Reading {number} ({share})
  comparison: How the readings differ
  compared: "{number}. {result}"
  comparedSame: "{number}. {result}, the same as reading 1"
  sameResult: On today's data, these readings give the same result. They may differ once the data changes.
  noResult: "It did not run on the real data: {reason}"
  without: without {clause}
  sameClauses: the same clauses, in another arrangement
  moreClauses: and {count} more
  backers: Fits every answer from {people}.
  said: "{person} said: {words}"
  saidOn: "{person} said, on example {number}: {words}"
  earlier: "{count} earlier explanations are in the export that includes people."
  ambiguous: { one: 1 person found it ambiguous., other: "{count} people found it ambiguous." }
  confusing: { one: 1 person found it confusing., other: "{count} people found it confusing." }
  moved: That reading is no longer listed. Open /apel review again.
  passed:
    one: Your program fits the 1 answered example, and is now a leading reading.
    other: Your program fits all {count} answered examples, and is now a leading reading.
  unchecked: Your program is now a leading reading. There was no answered example to check it against.
  failed: Your program goes against {count} of {total} answered examples, so it was not added.
  failure: People chose {agreed}, and your program gives {given}.
  noOutput: no output in time
  sameWords: Each new wording must differ from the old one and from the other. Nothing was changed.
  reworded:
    one: Reworded. I will ask about the new words afresh.
    other: Split in two. I will ask about each afresh.
  reopened: Reopened. I will ask about it afresh.
  confirmDiscard: Discard “{request}”? Its answers are kept, but it leaves every list and export.
  discarded: Discarded.
  read: Marked as read.

files:
  direct: The file comes as a direct message from me.
  none: No file came with the form.
  tooLarge: "{name} is over the limit of {most} MB for chat. Split it into smaller files."
  tooMany: "{name} is over the limit of {most} requests for chat. Split it into smaller files."
  added:
    one: Added 1 request from {name}.
    other: Added {count} requests from {name}.
  known: { one: 1 was here already., other: "{count} were here already." }
  ignored: 'No request has a "sql" or "program". These fields are ignored: {fields}.'
  paced: I will keep at most {most} of them open in this channel at a time.
  noModel: "No language model is set, so those without candidates ({count}) will wait for one."
  unknownFormat: The formats are {formats}. Add a source's name to export only that, and "all" to include requests that are not verified.
  nothingVerified: Nothing here is verified yet. /apel export all gives every request.
  exportTooLarge: The export is over the limit of {most} MB for chat. Whoever runs the bot can export it as {format} there.
  export: The verified requests, as {format}.
  held: "Left out until an owner signs them off (/apel review): {count}."
  exportAll: All requests, verified or not, as {format}.

tutorial:
  step: Practice {number} of {total}. Nothing here is recorded.
  right: Yes, {choice} is right.
  wrong: The right choice here is {choice}.
  done: >-
    That is all. On real cards, Merge and Picture help with several tables, a calculator is allowed, and Not sure is
    always better than a guess.

help:
  about: >-
    I turn a request in words into a verified query or pattern. You need not read any code: I show a tiny example, and
    you tap the right answer. Mention me or write to me to ask, and reply to a result to follow it up.
  line: "/apel {usage} – {description}"

# At most 100 characters each.
knowledge:
  heading: Conventions and rules
  empty: There are no conventions yet. They are learned from the answers to verified requests.
  unknown: There is no such convention here. /apel knowledge lists them.
  line: "{id}. {text} ({source}, {status})"
  title: Convention {id} of {source}
  tentative: Answers chose this. Cards keep asking about it until more requests agree.
  established: The answers to several requests chose this, so cards ask about it only now and then.
  contested: Answers to different requests disagree about this, so cards keep asking. An owner can settle it.
  rule: An owner made this a rule, so cards do not ask about it.
  stale: The source has changed in what this rests on, so it is not applied.
  retracted: An owner retracted this, so it is not applied.
  supports: "Requests whose answers chose it: {count}"
  objections: "Requests whose answers rejected it: {count}"
  dependents: "Requests that it was applied to: {count}"
  request: "- {request} ({id})"
  evidence: "{request}. People: {count}. They rejected: {rejected}"
  ownerNote: "An owner's note: {note}"
  ruleUsage: "Start with the source and a colon, as in /apel rule shop: revenue = SELECT sum(total) FROM orders"
  reopened: "Requests reopened: {count}."

command:
  ask: Turn a request into a verified program
  next: Answer the question where you help most
  status: See how requests are getting on
  show: See one request's program and evidence
  answer: Run a request on the real data, where an owner allows it
  schedule: Post a verified result in this channel regularly
  schedules: List and cancel this channel's schedules
  sources: List what can be asked about here
  rule: Write a required filter or a named metric
  knowledge: See the conventions that I have learned, and the rules
  tutorial: Practise on five easy questions
  mute: Stop pings and follow-up questions
  unmute: Allow pings and follow-up questions again
  help: See what apel does
  review: Settle disputed, stuck, failed and stale requests (owners)
  upload: Submit a file of requests (owners)
  audit: Submit a file of existing programs to confirm or refute (owners)
  export: Fetch the results as a file (owners)

argument:
  schedule: A request's id and then when, such as "every Monday at 9"
  rule: "SOURCE: QUERY for a filter, or SOURCE: TERM = QUERY for a metric"
  convention: A convention's number, to see its evidence
  request: What you want, in words. To choose a source, start with its name and a colon
  id: The request's id, as its result or /apel status shows it
  source: The source for entries that name none
  format: Such as jsonl or csv. Add "all" for requests that are not verified too

refusal:
  directMessage: I cannot join a direct message between people. Do this in a channel that I am in, or write to me directly.
  stranger: This bot does not serve this workspace or server.
  ownersOnly: Only an owner of this bot can do that.
  unknownCommand: There is no command "{word}". To make a request, start with /apel ask. /apel help lists the rest.
  unknownSource: There is no source "{name}" here. There are {sources}.
  unknownButton: That button no longer works. /apel help lists what I can do.
  unknownRequest: There is no such request here. /apel status lists yours.
  withdrawn: That question is not available any more, so nothing was saved.
  fault: Something went wrong on my side, and that may not have been saved. Please try again.
  laterFault: Something went wrong on my side. Whatever I confirmed above is saved.

terminal:
  demo: |-
    This is apel's demo, on the billing data of a made-up software company. Nothing is kept when you leave.
    You are taken as an expert, so your answers alone verify. A team needs two people.
    You know that MRR counts active and past-due subscriptions here, and leaves out test accounts.
  demoSource: The accounts, subscriptions and invoices of a company that sells booking software
  demoOwner: demo
  demoWithoutModel: The demo has no language model, so it knows only the questions of its tour.
  tourStep: "Tour, {number} of {total}. {hint} Press Enter to say: {say}"
  you: you
  expert: You answer as {user}, an expert, so your answers alone verify.
  colleague: You answer as {user}. Verifying needs colleagues' answers too, unless you start with --expert.
  keys: Type a question, what is in [brackets] to choose it, Enter for the next question, help or quit.
  unknown: Type what is in [brackets], a question of two words or more, or a command such as next, status, help or quit.
  required: (Enter cancels)
  optional: (Enter skips)
  choices: "Type any of these, with spaces between: {choices}"
  now: "It is now: {words}"
  path: Type the file's path.
  noFile: There is no file at {path}. Type its path again.
  cancelled: Cancelled.
  saved: Saved as {path}
