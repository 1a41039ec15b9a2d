# The phrases from which apel describes a query in words: the label of each option on a card, and the sentence beside
# a result. All of it is plain text. Keep each {placeholder} as it is spelt.

words:
  and: and
  or: or
  rows: rows
  today: today
  blank: blank
  count: count
  result: result
  numbered: "{header} {number}"

value:
  count: number of {value}
  countDistinct: number of different {value}
  countFilled: number of {rows} with {value}
  sum: total {value}
  sumOfTotal: sum of {value}
  avg: average {value}
  min: lowest {value}
  max: highest {value}
  earliest: earliest {value}
  latest: latest {value}
  median: median {value}
  percentile: a percentile of {value}
  string-aggregate: list of {value}
  length: length of {value}
  filtered: "{value} where {condition}"
  running: running {value}
  overall: overall {value}
  rank: rank by {value}
  partitioned: "{value} within each {groups}"
  datePart: "{part} of {value}"
  eventDatePart: "{part} {value}"
  eventTime: when {event}
  ago: "{interval} ago"
  thisPeriod: this {period}
  lastPeriod: last {period}
  nextPeriod: next {period}
  earlierPeriod: the {period} {interval} ago
  periodStart: the start of {period}
  member: "{member} in {value}"
  date-difference: time between {left} and {right}
  star: all details
  "+": "{left} plus {right}"
  "-": "{left} minus {right}"
  "*": "{left} times {right}"
  "/": "{left} divided by {right}"

comparison:
  "=": "{left} is {right}"
  "<>": "{left} is not {right}"
  "<": "{left} is under {right}"
  "<=": "{left} is at most {right}"
  ">": "{left} is over {right}"
  ">=": "{left} is at least {right}"
  extreme: "{left} is the {extreme}"
  between: "{left} is from {right} to {upper}"
  not between: "{left} is not from {right} to {upper}"
  contains: "{left} contains {right}"
  starts: "{left} starts with {right}"
  ends: "{left} ends with {right}"
  is null: "{left} is blank"
  is not null: "{left} is not blank"
  is true: "{left} is yes"
  is false: "{left} is no"
  not: it is false that {condition}

dateComparison:
  "<": "{left} is before {right}"
  "<=": "{left} is on or before {right}"
  ">": "{left} is after {right}"
  ">=": "{left} is on or after {right}"

# For a column that is named after an event, such as "created".
eventComparison:
  "<": "{left} before {right}"
  "<=": "{left} on or before {right}"
  ">": "{left} after {right}"
  ">=": "{left} on or after {right}"

# What an option's label says of a reading. Each `...Absent` phrase is for a reading that lacks what the others have.
label:
  only: only {states} {rows}
  onlyAbsent: "{rows} of any {column}"
  onlyFlagAbsent: "{rows}, {column} or not"
  excludes: leaves out {states}
  excludesAbsent: includes {states}
  condition: only where {condition}
  conditionAbsent: regardless of {subject}
  unrestricted: all {rows}
  related: only {rows} with {related}
  unrelated: only {rows} with no {related}
  relatedAbsent: with or without {related}
  optional: includes {rows} with no {related}
  optionalAbsent: only {rows} with {related}
  zone: in {zone} time
  zoneAbsent: times as recorded
  output: "{values}"
  outputAbsent: without {values}
  column: shows {values}
  columnAbsent: does not show {values}
  grouping: for each {groups}
  groupingAbsent: not split by {groups}
  hiddenGroups: does not show {groups}
  hiddenGroupsAbsent: shows {groups}
  distinct: without repeats
  distinctAbsent: with repeats
  clause: "{phrase}"
  limit: first {count} only
  limitOne: the first only
  limitAbsent: no limit on rows
  ascending: lowest {value} first
  descending: highest {value} first
  earliest: earliest {value} first
  latest: latest {value} first
  alphabetical: "{value} from A to Z"
  reverseAlphabetical: "{value} from Z to A"
  orderAbsent: any order

# The parts of the sentence that describes a whole query.
sentence:
  subject: "{values} of {rows}"
  computedSubject: "{values}, computed from {rows}"
  grouping: by {groups}
  related: with {related}
  unrelated: with no {related}
  condition: where {conditions}
  excludes: leaving out {rows}
  optional: including {rows} with no {related}
  further: with further conditions
  computed: a computed value
  union: "{left}, together with {right}"
  intersect: "{left}, if also among {right}"
  except: "{left}, except {right}"
