// From the function pages of the GoogleSQL reference, as published in https://github.com/google/zetasql/tree/master/docs.
// Timestamps are written in UTC, which is BigQuery's default time zone.
import { type Examples, FAILS, near } from "../duckdb/translation-suite.js";

const CHRISTMAS = 'TIMESTAMP "2008-12-25 15:30:00+00"';
const LOCAL_CHRISTMAS = 'DATETIME "2008-12-25 15:30:00"';
const FINISHERS = `(SELECT 'Sophia Liu' AS name, TIMESTAMP '2016-10-18 2:51:45' AS finish_time
  UNION ALL SELECT 'Nikki Leith', TIMESTAMP '2016-10-18 2:59:01' UNION ALL SELECT 'Lauren Reasoner', TIMESTAMP '2016-10-18 3:10:14')`;

const AGGREGATES: Examples = {
  "SELECT PERCENTILE_DISC(x, 0) OVER (), PERCENTILE_DISC(x, 0.5) OVER (), PERCENTILE_DISC(x, 1) OVER () FROM UNNEST(['c', NULL, 'b', 'a']) AS x LIMIT 1":
    [["a", "b", "c"]],
  "SELECT COUNT(*), COUNT(DISTINCT x) FROM UNNEST([1, 4, 4, 5]) AS x": [[4, 3]],
  "SELECT SUM(x), SUM(DISTINCT x) FROM UNNEST([1, 2, 3, 4, 5, 4, 3, 2, 1]) AS x": [[25, 15]],
  "SELECT MIN(x), MAX(x) FROM UNNEST([8, 37, 4, 55]) AS x": [[4, 55]],
  "SELECT AVG(x), AVG(DISTINCT x) FROM UNNEST([0, 2, 4, 4, 5]) AS x": [[3, 2.75]],
  "SELECT AVG(x) OVER (ORDER BY x ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) AS a FROM UNNEST([0, 2, NULL, 4, 4, 5]) AS x ORDER BY a":
    [null, 0, 1, 3, 4, 4.5].map((average) => [average]),
  "SELECT COUNTIF(x < 0), COUNTIF(x > 0) FROM UNNEST([5, -2, 3, 6, -10, -7, 4, 0]) AS x": [[3, 4]],
  "SELECT LOGICAL_AND(x), LOGICAL_OR(x) FROM UNNEST([true, false, true]) AS x": [[false, true]],
  'SELECT ANY_VALUE(fruit) FROM UNNEST(["apple", "banana", "pear"]) AS fruit': [["apple"]],
  "SELECT ARRAY_AGG(x IGNORE NULLS) FROM UNNEST([NULL, 1, -2, 3, -2, 1, NULL]) AS x": [["[1,-2,3,-2,1]"]],
  'SELECT STRING_AGG(f), STRING_AGG(f, " & " ORDER BY LENGTH(f)) FROM UNNEST(["apple", NULL, "pear", "banana", "pear"]) AS f':
    [["apple,pear,banana,pear", "pear & pear & apple & banana"]],
  "SELECT PERCENTILE_CONT(x, 0.01) OVER (), PERCENTILE_CONT(x, 0.5) OVER (), PERCENTILE_CONT(x, 0.9) OVER () FROM UNNEST([0, 3, NULL, 1, 2]) AS x LIMIT 1":
    [[0.03, 1.5, 2.7].map(near)],
  [`SELECT LEAD(name) OVER w, LAG(name) OVER w FROM ${FINISHERS} WINDOW w AS (ORDER BY finish_time) ORDER BY finish_time LIMIT 1`]:
    [["Nikki Leith", null]],
  [`SELECT FORMAT_TIMESTAMP('%X', FIRST_VALUE(finish_time) OVER w), FORMAT_TIMESTAMP('%X', NTH_VALUE(finish_time, 2) OVER w), TIMESTAMP_DIFF(LAST_VALUE(finish_time) OVER w, finish_time, SECOND) FROM ${FINISHERS} WINDOW w AS (ORDER BY finish_time ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) ORDER BY finish_time LIMIT 1`]:
    [["02:51:45", "02:59:01", 1109]],
};

const SCALARS: Examples = {
  'REPEAT("abc", 3), REGEXP_EXTRACT_ALL("Try `function(x)` or `function(y)`", "`(.+?)`")': [
    "abcabcabc",
    '["function(x)","function(y)"]',
  ],
  "ROUND(2.5), ROUND(-2.5), TRUNC(-2.8), CEIL(2.3), CEIL(-2.8), FLOOR(-2.3), POW(1.0, 7), POW(7, 0)": [
    3, -3, -2, 3, -2, -3, 1, 1,
  ],
  "COALESCE(NULL, 'B', 'C'), IFNULL(NULL, 0), NULLIF(0, 0), NULLIF(10, 0), IF(50 < 30, 'true', 'false'), CASE 60 WHEN 90 THEN 'red' ELSE 'green' END":
    ["B", 0, null, 10, "false", "green"],
  'CONCAT("Summer", " ", 1923), LOWER("FOO"), UPPER("foo"), REVERSE("абвгд"), LENGTH("абвгд"), CHAR_LENGTH("абвгд")': [
    "Summer 1923",
    "foo",
    "FOO",
    "дгвба",
    5,
    5,
  ],
  'SUBSTR("apple", 2), SUBSTR("apple", 2, 2), SUBSTR("apple", -2), LEFT("banana", 3), RIGHT("apple", 3)': [
    "pple",
    "pp",
    "le",
    "ban",
    "ple",
  ],
  "LPAD('abc', 5), LPAD('abc', 2), LPAD('例子', 5, '中文'), RPAD('abc', 8, 'def')": [
    "  abc",
    "ab",
    "中文中例子",
    "abcdefde",
  ],
  'TRIM("   apple   "), TRIM("xyzpearxyz", "xyz"), LTRIM("***apple***", "*"), RTRIM("pearxyz", "xyz")': [
    "apple",
    "pear",
    "apple***",
    "pear",
  ],
  'REPLACE("apple pie", "pie", "cobbler"), STRPOS("foo@example.com", "@"), STRPOS("quxexample.com", "@"), STARTS_WITH("bar", "b"), ENDS_WITH("banana", "e"), SPLIT("b c d", " "), SPLIT("", " ")':
    ["apple cobbler", 4, 0, true, false, '["b","c","d"]', '[""]'],
  [String.raw`REGEXP_CONTAINS("www.example.net", r"@[a-zA-Z0-9-]+\.[a-zA-Z0-9-.]+"), REGEXP_EXTRACT("foo@example.com", r"^[a-zA-Z0-9_.+-]+"), REGEXP_EXTRACT("bar@example.org", r"^[a-zA-Z0-9_.+-]+@[a-zA-Z0-9-]+\.([a-zA-Z0-9-.]+$)"), REGEXP_REPLACE("abc", "b(.)", "X\\1")`]:
    [false, "foo", "org", "aXc"],
  'JSON_EXTRACT_SCALAR(\'{"name": "Jakob", "age": "6"}\', \'$.name\'), JSON_VALUE(\'{"fruits": ["apple", "banana"]}\', \'$.fruits\')':
    ["Jakob", null],
  'ARRAY_LENGTH(["apples", "bananas", NULL, "grapes"]), ARRAY_REVERSE([1, 2, 3]), ARRAY_TO_STRING(["cake", "pie", NULL], "--"), ["cake", "pie"][OFFSET(1)], ["cake", "pie"][ORDINAL(1)]':
    [4, "[3,2,1]", "cake--pie", "pie", "cake"],
  "GENERATE_ARRAY(0, 10, 3), GENERATE_ARRAY(10, 0, -3), GENERATE_ARRAY(10, 0, 3), GENERATE_ARRAY(5, NULL, 1)": [
    "[0,3,6,9]",
    "[10,7,4,1]",
    "[]",
    null,
  ],
};

const DATES: Examples = {
  "DATE_FROM_UNIX_DATE(14238), EXTRACT(HOUR FROM DATETIME(2008, 12, 25, 15, 30, 00)), PARSE_DATE('%x', '12/25/08'), PARSE_DATETIME('%m/%d/%Y %I:%M:%S %p', '8/30/2018 2:23:38 pm')":
    ["2008-12-25", 15, "2008-12-25", "2018-08-30 14:23:38"],
  "DATE(2016, 12, 25), DATE(DATETIME '2016-12-25 23:59:59'), DATE(TIMESTAMP '2016-12-25 05:30:00+07', 'America/Los_Angeles')":
    ["2016-12-25", "2016-12-25", "2016-12-24"],
  'TIMESTAMP("2008-12-25 15:30:00", "America/Los_Angeles"), TIMESTAMP("2008-12-25 15:30:00 UTC"), DATETIME(TIMESTAMP "2017-11-05 00:00:00+00", "UTC")':
    ["2008-12-25 23:30:00", "2008-12-25 15:30:00", "2017-11-05 00:00:00"],
  [`DATE_ADD(DATE '2008-12-25', INTERVAL 5 DAY), DATE_SUB(DATE '2008-12-25', INTERVAL 5 DAY), TIMESTAMP_ADD(${CHRISTMAS}, INTERVAL 10 MINUTE), TIMESTAMP_SUB(${CHRISTMAS}, INTERVAL 10 MINUTE), DATETIME_SUB(${LOCAL_CHRISTMAS}, INTERVAL 10 MINUTE)`]:
    ["2008-12-30", "2008-12-20", "2008-12-25 15:40:00", "2008-12-25 15:20:00", "2008-12-25 15:20:00"],
  "DATE_DIFF(DATE '2010-07-07', DATE '2008-12-25', DAY), DATE_DIFF(DATE '2017-10-15', DATE '2017-10-14', WEEK), DATE_DIFF('2017-12-30', '2014-12-30', YEAR), DATE_DIFF('2017-12-30', '2014-12-30', ISOYEAR)":
    [559, 1, 3, 2],
  [`DATE_DIFF('2017-12-18', '2017-12-17', WEEK), DATE_DIFF('2017-12-18', '2017-12-17', WEEK(MONDAY)), DATE_DIFF('2017-12-18', '2017-12-17', ISOWEEK), DATETIME_DIFF(DATETIME '2010-07-07 10:20:00', ${LOCAL_CHRISTMAS}, DAY)`]:
    [0, 1, 1, 559],
  [`TIMESTAMP_DIFF(TIMESTAMP '2010-07-07 10:20:00+00', ${CHRISTMAS}, HOUR), TIMESTAMP_DIFF(TIMESTAMP '2018-08-14', TIMESTAMP '2018-10-14', DAY), TIMESTAMP_DIFF('2001-02-01 01:00:00', '2001-02-01 00:00:01', HOUR)`]:
    [13410, -61, 0],
  [`DATE_TRUNC(DATE '2008-12-25', MONTH), DATE_TRUNC(DATE('2017-11-05'), WEEK(MONDAY)), DATE_TRUNC('2015-06-15', ISOYEAR), DATETIME_TRUNC(${LOCAL_CHRISTMAS}, DAY)`]:
    ["2008-12-01", "2017-10-30", "2014-12-29", "2008-12-25 00:00:00"],
  [`TIMESTAMP_TRUNC(${CHRISTMAS}, DAY, "America/Los_Angeles"), TIMESTAMP_TRUNC(TIMESTAMP("2017-11-06 00:00:00+12"), WEEK(MONDAY), "Pacific/Auckland")`]:
    ["2008-12-25 08:00:00", "2017-11-05 11:00:00"],
  "LAST_DAY(DATE '2008-11-25'), LAST_DAY(DATE '2008-11-25', YEAR), LAST_DAY(DATE '2008-11-10', WEEK(SUNDAY)), LAST_DAY(DATE '2008-11-10', WEEK(MONDAY))":
    ["2008-11-30", "2008-12-31", "2008-11-15", "2008-11-16"],
  "SELECT EXTRACT(ISOYEAR FROM d), EXTRACT(ISOWEEK FROM d), EXTRACT(YEAR FROM d), EXTRACT(WEEK FROM d) FROM UNNEST(GENERATE_DATE_ARRAY('2016-01-02', '2016-01-04')) AS d ORDER BY d":
    [
      [2015, 53, 2016, 0],
      [2015, 53, 2016, 1],
      [2016, 1, 2016, 1],
    ],
  [`FORMAT_DATE('%b-%d-%Y', DATE '2008-12-25'), FORMAT_DATETIME('%b %Y', ${LOCAL_CHRISTMAS}), PARSE_DATE('%Y%m%d', '20081225'), PARSE_DATETIME('%Y-%m-%d %H:%M:%S', '1998-10-18 13:45:55')`]:
    ["Dec-25-2008", "Dec 2008", "2008-12-25", "1998-10-18 13:45:55"],
  "TIMESTAMP_SECONDS(1230219000), TIMESTAMP_MILLIS(1230219000000), TIMESTAMP_MICROS(1230219000000000)":
    Array(3).fill("2008-12-25 15:30:00"),
  [`UNIX_SECONDS(TIMESTAMP '1970-01-01 00:00:01.8+00'), UNIX_MILLIS(TIMESTAMP '1970-01-01 00:00:00.0018+00'), UNIX_MICROS(${CHRISTMAS}), UNIX_DATE(DATE '2008-12-25')`]:
    [1, 1, 1230219000000000, 14238],
  "GENERATE_DATE_ARRAY('2016-10-05', '2016-10-01', INTERVAL -3 DAY), GENERATE_DATE_ARRAY('2016-10-05', '2016-10-01', INTERVAL 1 DAY)":
    ['["2016-10-05","2016-10-02"]', "[]"],
};

export const documented: Examples = { ...AGGREGATES, ...SCALARS, ...DATES };

export const statedRules: Examples = {
  "SELECT PERCENTILE_DISC(x, 0.5) OVER (), PERCENTILE_DISC(x, 0.6) OVER () FROM UNNEST([1, 2, 3, 4]) AS x LIMIT 1": [
    [2, 3],
  ],
  "SELECT STDDEV(x), STDDEV_SAMP(x), STDDEV_POP(x), VARIANCE(x), VAR_SAMP(x), VAR_POP(x) FROM UNNEST([10, 14, 18]) AS x":
    [[4, 4, near(3.265986), 16, 16, near(10.666667)]],
  "SELECT STDDEV_SAMP(x), VAR_POP(x), CORR(x, x), COVAR_POP(x, x), COVAR_SAMP(x, x), ANY_VALUE(x) FROM UNNEST([NULL, 10]) AS x":
    [[null, 0, null, 0, null, null]],
  "SELECT ROW_NUMBER() OVER w, RANK() OVER w, DENSE_RANK() OVER w, NTILE(2) OVER w, PERCENT_RANK() OVER w, CUME_DIST() OVER w FROM UNNEST([1, 2, 2, 5]) AS x QUALIFY x = 5 WINDOW w AS (ORDER BY x)":
    [[4, 4, 3, 2, 1, 1]],
  "ABS(-25), SIGN(-25), SQRT(25.0), POWER(2, 3), EXP(0), LN(1), LOG(1), LOG(100, 10), LOG10(100), CEILING(-2.8), ROUND(123.7, -1)":
    [25, -1, 5, 8, 1, 0, 0, 2, 2, -2, 120],
  "SIN(0), COS(0), TAN(0), ASIN(0), ACOS(1), ATAN(0), ATAN2(0, 1), RAND() < 1": [0, 1, 0, 0, 0, 0, 0, true],
  "SAFE_DIVIDE(20, 4), SAFE_DIVIDE(1, 0), MOD(-7, 3), DIV(12, -7), GREATEST(3, 5, 1), LEAST(3, NULL)": [
    5,
    null,
    -1,
    -1,
    5,
    null,
  ],
  "SUBSTRING('apple', -7, 3), CHARACTER_LENGTH('абвгд'), TRIM('\\u00a0a\\u2003'), REPLACE('ab', '', 'x'), SPLIT('ab', '')":
    ["app", 5, "a", "ab", '["a","b"]'],
  "PARSE_TIMESTAMP('%m-%d', '12-25'), DATETIME_ADD(DATETIME '2024-01-31 10:00:00', INTERVAL 1 MONTH)": [
    "1970-12-25 00:00:00",
    "2024-02-29 10:00:00",
  ],
  "CURRENT_DATE, CURRENT_TIMESTAMP(), CURRENT_DATETIME(), CURRENT_DATE('Pacific/Auckland')": [
    "2025-06-15",
    "2025-06-15 12:00:00",
    "2025-06-15 12:00:00",
    "2025-06-16",
  ],
  ...Object.fromEntries(
    [
      "SQRT(-1)",
      "LN(0)",
      "LOG(2, 1)",
      "MOD(1, 0)",
      "DIV(1, 0)",
      "POW(-1, 0.5)",
      "POW(0, -1)",
      "ASIN(2)",
      "LPAD('a', -1)",
      "RPAD('a', 1, '')",
      "SUBSTR('a', 1, -1)",
      "[5, 6][OFFSET(6)]",
    ].map((call) => [call, FAILS]),
  ),
};
