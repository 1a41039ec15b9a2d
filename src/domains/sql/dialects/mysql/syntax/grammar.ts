import type { ExpressionNode, TypeName } from "../../../ast/nodes.js";
import { NOT_PREFIX, SIGN_PREFIX, type SqlGrammar, type SqlParser } from "../../../parser/grammar.js";
import { createWordSet, Lexer } from "../../../parser/lexer.js";
import { parseLabel, parseTypeName } from "../../../parser/names.js";
import { decodeMysqlString } from "../literals.js";
import { getCharsetCollation, mysqlTypes } from "../types.js";

/** From `information_schema.keywords` of MySQL 9.6. */
const RESERVED_WORDS = createWordSet(`
  accessible add all alter analyze and as asc asensitive before between bigint binary blob both by call cascade case
  change char character check collate column condition constraint continue convert create cross cume_dist current_date
  current_time current_timestamp current_user cursor database databases day_hour day_microsecond day_minute day_second
  dec decimal declare default delayed delete dense_rank desc describe deterministic distinct distinctrow div double drop
  dual each else elseif empty enclosed escaped except exists exit explain false fetch first_value float float4 float8
  for force foreign from fulltext function generated get grant group grouping groups having high_priority
  hour_microsecond hour_minute hour_second if ignore in index infile inner inout insensitive insert int int1 int2 int3
  int4 int8 integer intersect interval into io_after_gtids io_before_gtids is iterate join json_table key keys kill lag
  last_value lateral lead leading leave left library like limit linear lines load localtime localtimestamp lock long
  longblob longtext loop low_priority match maxvalue mediumblob mediumint mediumtext middleint minute_microsecond
  minute_second mod modifies natural no_write_to_binlog not nth_value ntile null numeric of on optimize optimizer_costs
  option optionally or order out outer outfile over partition percent_rank precision primary procedure purge range rank
  read read_write reads real recursive references regexp release rename repeat replace require resignal restrict return
  revoke right rlike row row_number rows schema schemas second_microsecond select sensitive separator set show signal
  smallint spatial specific sql sql_big_result sql_calc_found_rows sql_small_result sqlexception sqlstate sqlwarning ssl
  starting stored straight_join system table terminated then tinyblob tinyint tinytext to trailing trigger true undo
  union unique unlock unsigned update usage use using utc_date utc_time utc_timestamp values varbinary varchar
  varcharacter varying virtual when where while window with write xor year_month zerofill`);
const WORD_CHARACTER = String.raw`[\w$\u0080-\uffff]`;
const getStringPattern = (quote: string): string =>
  String.raw`(?:${quote}[^${quote}\\]*(?:\\[^][^${quote}\\]*)*${quote})+`;

export const mysqlGrammar: SqlGrammar = {
  lexer: new Lexer({
    // The server executes /*! comments and obeys /*+ hints. Their openers are symbols, which no rule accepts.
    comment: String.raw`(?:#|--(?![^\0- ]))[^\n]*|/\*(?![!+]|M!)[^]*?\*/`,
    string: `[xXbB]'\\w*'|${getStringPattern("'")}|${getStringPattern('"')}`,
    quoted: "(?:`[^`]*`)+",
    number: String.raw`(?:0x[\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)(?!${WORD_CHARACTER})`,
    word: `${WORD_CHARACTER}+`,
    symbol: String.raw`@@time_zone\b|/\*|<=>|->>?|[<>!]=|<>|<<|>>|\|\||&&`,
  }),
  decodeString: decodeMysqlString,
  reservedWords: RESERVED_WORDS,
  operatorLevels: [
    "or ||",
    "xor",
    "and &&",
    NOT_PREFIX,
    "= <=> <> != < <= > >= is",
    "between like regexp rlike in",
    "|",
    "&",
    "<< >>",
    "+ -",
    "* / % div mod",
    "^",
    SIGN_PREFIX,
    "collate",
    "-> ->>",
  ],
  operatorAliases: { "||": "or", "&&": "and", "<=>": "is", rlike: "regexp", mod: "%" },
  datePartArguments: { timestampdiff: 0, timestampadd: 0 },
  getValueType(name) {
    const type = mysqlTypes.getColumnType(name);
    return type && { type };
  },
  parsePrimary(parser) {
    const start = parser.position;
    if (parser.isAt("cast", "(") || parser.isAt("convert", "(")) return parseConversion(parser);
    // The only variable that is admitted. Examples run in UTC.
    if (parser.acceptWords("@@time_zone"))
      return { kind: "literal", type: "text", value: "+00:00", ...parser.getSpanFrom(start) };
    const word = parser.acceptOneOf("binary", "!");
    if (!word) return undefined;
    const operand = parser.parseExpression(parser.precedences.get(SIGN_PREFIX));
    return word === "!"
      ? { kind: "operation", operator: "not", operands: [operand], ...parser.getSpanFrom(start) }
      : { kind: "collate", operand, collation: "binary", ...parser.getSpanFrom(start) };
  },
};

/** Parses `CAST(a AS type)`, `CONVERT(a, type)` and `CONVERT(a USING charset)`. */
function parseConversion(parser: SqlParser): ExpressionNode {
  const { start, word } = parser.readToken();
  const node = parser.parseParenthesized(() => {
    const operand = parser.parseExpression();
    if (word === "convert" && parser.acceptWords("using"))
      return { kind: "collate", operand, collation: getCharsetCollation(parseLabel(parser)) } as const;
    parser.expectWords(word === "cast" ? "as" : ",");
    return { kind: "cast", operand, type: parseCastType(parser) } as const;
  });
  return { ...node, ...parser.getSpanFrom(start) };
}

function parseCastType(parser: SqlParser): TypeName {
  const type = parseTypeName(parser);
  if (type.name.endsWith("signed")) parser.acceptOneOf("integer", "int");
  if (parser.acceptWords("charset") || parser.acceptWords("character", "set")) parseLabel(parser);
  return type;
}
