# The sentences that explain a request's status and evidence, in chat, in commands and in exports. Edit freely, and
# restart the bot. All of it is plain text. Keep each {placeholder} as it is spelt.

# A request whose program has fixed dates for words such as "last month", once that period has moved on.
request:
  expired: "{request} (as of {asOf})"

# Why a request is disputed, stuck, failed or stale.
status:
  disputed: Reliable people keep splitting between two readings.
  no-fitting-candidate: No candidate fits the answers.
  far-from-proposals: The best program fits every answer, but is too far from those proposed to be trusted.
  unresolvable-rival: Two readings fit every answer, and differ only on more data than a card can hold.
  contradicts-request: The best program does not use a number that the request gives.
  question-limit: It has been asked as many questions as it may be.
  no-useful-question: No useful question is left to ask.
  missing-coverage: Verifying needs {tag}, and none that fits on a card was found.
  approved-program-failed: The approved program no longer runs.
  no-model: No language model is set, so there are no candidates. Set APEL_MODEL_URL and APEL_MODEL, or supply candidates.
  no-candidates: None of the candidates runs on this source.
  candidates-refused: "None of the candidates runs on this source. The first was dropped because: {refusal}"
  step-failed: "{message}"
  internal-error: Something went wrong inside apel while it worked on this. The log has the details; try it again.
  source-changed: "The source changed in what this program reads: {objects}. An owner can supply a program, or reopen it."
  source-removed: Its source was removed.
  value-unshared: Its program spelt out a value that is no longer shared. Supply the program, or reopen it.
  assumption-failed: >-
    The answers agree, but the best program does not fit the real data. {finding} An owner can supply a program that
    does, or approve this one.
  examples-outdated: "{finding} Earlier answers were about other data. An owner can supply a program, or reopen it."
  step-delayed: "The database is needed to prepare this, and is not available. apel keeps trying. The cause: {cause}"
  source-unavailable: >-
    The answers agree, but the real data could not be checked, so verifying is delayed. apel keeps trying, and an owner
    can approve it meanwhile. The cause: {cause}

# Fills {finding} above.
finding:
  disproved-equivalent: Its result there differs from that of a candidate that no example tells it from.

# What ended a verification.
withdrawal:
  contrary-answer: A later answer disagrees with the verified program, which puts it in doubt.
  changed-answer: Somebody changed their answer, which puts the verified program in doubt.
  recount: Its answers were counted again, the latest included, which puts the verified program in doubt.
  careless-clicks: >-
    Somebody chose the first or the largest option many times in a row, so their answer no longer counts. This puts the
    verified program in doubt.
  explanation: An explanation was added, changed or removed, which puts the verified program in doubt.
  new-candidates: Another program also fits the answers, which puts the verified one in doubt.
  refit: >-
    Answers to other requests changed how much the answers to this one count, which puts the verified program in doubt.
  owner-reopened: An owner reopened it.
  owner-program: An owner supplied another program.
  audited-program: A changed program was submitted for audit.
  assumption-failed: "{finding}"
  convention-retracted: An owner retracted a convention that its program follows.
  convention-in-doubt: Answers to another request put a convention that its program follows in doubt.
  rule-violated: An owner made a rule that its program breaks.
  template-withdrawn: The request whose evidence it inherited is no longer verified with that program.
  parent-changed: The request that it follows up is no longer verified with the program that it started from.
  unknown: Later evidence put the verified program in doubt.

# What happens after that.
next:
  questions: More questions will be asked, and it is verified again once the answers agree.
  owner: An owner will decide.

# What the evidence left untested.
untested:
  inherited: Nobody was asked. It has the evidence of request {id}, which differs at most in a date, a number or a category.
  reworded: It rewords request {id}, whose verified program needs only one person's confirmation here.
  settled-convention: "Taken from the team's convention {id} without a question: {convention}"
  follow-up: It follows up request {id}. What it leaves unchanged was taken from there without a question.
  single-proposal: Only one program was proposed, so readings more than two small edits from it went untested.
  unchecked-assumptions: "The real data could not be checked against what the examples assumed: {cause}"
  merged-rival: "No example small and natural enough to ask about tells it from: {program}"
  unproven-equivalent: "No example was found that tells it from this candidate, which may still differ: {program}"

# Why a verified request is not exported yet.
hold:
  conflict: Request {id} means something else by "{term}", so this is not exported until an owner signs it off.
  private-conflict: Another request means something else by "{term}", so this is not exported until an owner signs it off.
  sign-off: This is not exported until an owner signs it off.

# A convention or a rule, or something that answers rejected in its favor. The model's prompt uses these too.
decision:
  filter: "Count only rows where {value}."
  no-filter: "Do not filter by {subject}."
  measure: "Use the amount {value}."
  date-column: "Assign rows to periods by {value}."
  time-zone: "Days and months begin in the time zone {value}."
  no-time-zone: Days and months begin in the database's own time zone.
  ties: "Rank rows with {value}()."
  term: 'For "{term}": {decision}'
