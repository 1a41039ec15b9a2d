// The cases in this file are model-written, and were checked against no reference. None was run on the service.
import { dialect } from "../../../../src/domains/sql/dialects/bigquery/dialect.js";
import { bigqueryWarehouse } from "../../../../src/domains/sql/dialects/bigquery/translation/warehouse.js";
import { readScriptDefinition } from "../duckdb/fixtures.js";
import { defineTranslationTests, FAILS, near } from "../duckdb/translation-suite.js";
import { documented, statedRules } from "./reference-cases.js";

const definition = await readScriptDefinition(`
  CREATE TABLE \`my-project.logs.events_2023\` (id INT64, tags ARRAY<STRUCT<key STRING, value STRUCT<n INT64>>>);
  CREATE TABLE \`my-project.logs.events_2024\` (id INT64, tags ARRAY<STRUCT<key STRING, value STRUCT<n INT64, label STRING>>>, extra STRING);`);
const TABLES = [[[1, '[{"key":"a","value":{"n":5}},{"key":"b"}]']], [[2, "[]", "x"]]];
const CHRISTMAS = 'TIMESTAMP "2008-12-25 15:30:00+00"';

const AGGREGATES = {
  "SELECT COUNTIF(x < 0), SUM(x), ARRAY_AGG(x), STRING_AGG('a') FROM UNNEST([1]) AS x WHERE x > 1": [
    [0, null, null, null],
  ],
  "SELECT ARRAY_AGG(x IGNORE NULLS), ARRAY_AGG(x ORDER BY x) FROM UNNEST([NULL, 1, -2, 3]) AS x": [
    ["[1,-2,3]", "[null,-2,1,3]"],
  ],
  "SELECT CORR(y, x), COVAR_POP(y, x), COVAR_SAMP(y, x) FROM (SELECT 1.0 y, 5.0 x UNION ALL SELECT 3.0, 9.0 UNION ALL SELECT 4.0, 7.0)":
    [[near(0.6546537), near(4 / 3), 2]],
  "SELECT LAG(x) OVER w, LEAD(x, 2, 0) OVER w, FIRST_VALUE(x IGNORE NULLS) OVER w, LAST_VALUE(x) OVER w, NTH_VALUE(x, 2) OVER w FROM UNNEST([2, NULL, 1]) AS x WINDOW w AS (ORDER BY x) ORDER BY x":
    [
      [null, 2, null, null, null],
      [null, 0, 1, 1, 1],
      [1, 0, 1, 2, 1],
    ],
  "SELECT SUM(x) OVER (ORDER BY x ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM UNNEST([1, 2, 4]) AS x ORDER BY x DESC LIMIT 2":
    [[6], [3]],
};

const SCALARS = {
  "1 / 2, 7 - 2 * 3, NUMERIC '1' / 3 = 0.333333333, NUMERIC '1.1' * 1.1, 0.1 + 0.2 = 0.3, 2147483647 + 1": [
    0.5,
    1,
    true,
    1.21,
    false,
    2147483648,
  ],
  "1 / 0": FAILS,
  "SAFE_DIVIDE(20, 4), SAFE_DIVIDE(1, 0), MOD(25, 12), MOD(-7, 3), DIV(20, 4), DIV(12, -7), NULL / 0": [
    5,
    null,
    1,
    -1,
    5,
    -1,
    null,
  ],
  "ROUND(2.5), ROUND(-2.5), ROUND(123.7, -1), ROUND(NUMERIC '2.25', 1), TRUNC(-2.8), FLOOR(-2.3), CEIL(2.3), CEILING(-2.8)":
    [3, -3, 120, 2.3, -2, -3, 3, -2],
  "GREATEST(3, 5, 1), LEAST(3, 5, 1), GREATEST(3, NULL), COALESCE(NULL, 'B', 'C'), IFNULL(NULL, 0), NULLIF(0, 0), IF(NULL, 1, 2)":
    [5, 1, null, "B", 0, null, 2],
  "CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END, 1 IS DISTINCT FROM NULL, 2 NOT IN (1, NULL), 2 BETWEEN 1 AND 2.5, NULL IS NOT TRUE":
    ["b", true, null, true, true],
  "CAST(1.5 AS INT64), CAST(2.5 AS INT64), CAST(-0.5 AS INT64), CAST('0x123' AS INT64), SAFE_CAST('apple' AS INT64), SAFE_CAST('1.5' AS INT64), CAST('1.5' AS FLOAT64)":
    [2, 3, -1, 291, null, null, 1.5],
  "CAST(1.0 AS STRING), CAST(NUMERIC '1.50' AS STRING), CAST(NUMERIC '100' AS STRING), CAST(true AS STRING), CAST('TRUE' AS BOOL), SAFE_CAST('1' AS BOOL), CAST(2 AS BOOL)":
    ["1", "1.5", "100", "true", true, null, true],
  "CAST('1.5' AS INT64)": FAILS,
  "CONCAT('Summer', ' ', 1923), CONCAT('a', NULL), 'a' || 'b', LOWER('FOO'), UPPER('foo'), REVERSE('abc'), LENGTH('абвгд'), CHAR_LENGTH('ab'), CHARACTER_LENGTH('')":
    ["Summer 1923", null, "ab", "foo", "FOO", "cba", 5, 2, 0],
  "SUBSTR('apple', 2), SUBSTR('apple', 2, 2), SUBSTR('apple', -2), SUBSTR('apple', 0, 2), SUBSTRING('apple', -7, 3), SUBSTR('apple', 123), SUBSTR('apple', NULL)":
    ["pple", "pp", "le", "ap", "app", "", null],
  "LEFT('banana', 3), RIGHT('apple', 3), LPAD('c', 5), LPAD('abc', 2), RPAD('c', 8, 'def'), TRIM(' \\tapple\\n'), LTRIM('***apple***', '*'), RTRIM('applexyx', 'xy')":
    ["ban", "ple", "    c", "ab", "cdefdefd", "apple", "apple***", "apple"],
  "'apple' LIKE 'a%', 'Apple' LIKE 'a%', 'a_b' LIKE r'a\\_b', 'axb' LIKE r'a\\_b', \"it's\", '''a'b''', '\\x41'": [
    true,
    false,
    true,
    false,
    "it's",
    "a'b",
    "A",
  ],
  "REGEXP_CONTAINS('foo@example.com', r'@[a-z]+\\.'), REGEXP_EXTRACT('foo@example.com', r'^[a-z]+'), REGEXP_EXTRACT('ab', '.(b)'), REGEXP_EXTRACT('ab', 'z'), REGEXP_REPLACE('# Heading', r'^# ([a-zA-Z]+$)', '<h1>\\\\1</h1>')":
    [true, "foo", "b", null, "<h1>Heading</h1>"],
  'JSON_VALUE(\'{"name": "Jakob", "age": "6"}\', \'$.name\'), JSON_EXTRACT_SCALAR(\'{"fruits": ["apple"]}\', \'$.fruits\'), JSON_VALUE(JSON \'{"a": [6]}\', \'$.a[0]\')':
    ["Jakob", null, "6"],
  "SPLIT('a,b'), SPLIT('', ' '), ARRAY_LENGTH([1, 2]), ARRAY_REVERSE([1, 2, 3]), ARRAY_TO_STRING(['coffee', NULL, 'tea'], '--'), GENERATE_ARRAY(0, 10, 3), GENERATE_ARRAY(5, 1)":
    ['["a","b"]', '[""]', 2, "[3,2,1]", "coffee--tea", "[0,3,6,9]", "[]"],
  "[5, 6][OFFSET(1)], [5, 6][ORDINAL(1)], [5, 6][0], [5, 6][SAFE_OFFSET(6)], [5, 6][SAFE_OFFSET(-2)], 2 IN UNNEST([1, 2]), 2 NOT IN UNNEST([1, 2])":
    [6, 5, 5, null, null, true, false],
};

const DATES = {
  "DATE(2016, 12, 25), DATE(DATETIME '2016-12-25 23:59:59'), DATE(TIMESTAMP '2016-12-25 05:30:00+07', 'America/Los_Angeles'), DATE('2016-12-25'), DATE '2020-09-22' - 7":
    ["2016-12-25", "2016-12-25", "2016-12-24", "2016-12-25", "2020-09-15"],
  [`TIMESTAMP('2008-12-25 15:30:00', 'America/Los_Angeles'), TIMESTAMP(DATE '2008-12-25'), DATETIME(${CHRISTMAS}, 'America/Los_Angeles'), CAST(${CHRISTMAS} AS STRING)`]:
    ["2008-12-25 23:30:00", "2008-12-25 00:00:00", "2008-12-25 07:30:00", "2008-12-25 15:30:00+00"],
  "DATE_ADD(DATE '2008-12-25', INTERVAL 5 DAY), DATE_SUB('2008-12-25', INTERVAL 5 DAY), DATE_ADD(DATE '2024-01-31', INTERVAL 1 MONTH), DATE_ADD(DATE '2024-01-01', INTERVAL -1 QUARTER)":
    ["2008-12-30", "2008-12-20", "2024-02-29", "2023-10-01"],
  [`TIMESTAMP_ADD(${CHRISTMAS}, INTERVAL 10 MINUTE), TIMESTAMP_SUB(${CHRISTMAS}, INTERVAL 10 MINUTE), DATETIME_ADD(DATETIME '2008-12-25 15:30:00', INTERVAL 10 MINUTE), DATETIME_SUB(DATETIME '2008-12-25 15:30:00', INTERVAL 10 MINUTE), DATE '2021-04-20' + INTERVAL 25 HOUR`]:
    ["2008-12-25 15:40:00", "2008-12-25 15:20:00", "2008-12-25 15:40:00", "2008-12-25 15:20:00", "2021-04-21 01:00:00"],
  "DATE_TRUNC(DATE '2008-12-25', MONTH), DATE_TRUNC(DATE '2017-11-05', WEEK(MONDAY)), DATE_TRUNC(DATE '2017-11-07', WEEK), DATE_TRUNC('2015-06-15', ISOYEAR)":
    ["2008-12-01", "2017-10-30", "2017-11-05", "2014-12-29"],
  [`TIMESTAMP_TRUNC(${CHRISTMAS}, DAY), DATETIME_TRUNC(DATETIME '2008-12-25 15:30:00', HOUR), LAST_DAY(DATE '2008-11-25'), LAST_DAY(DATE '2008-11-25', YEAR), LAST_DAY(DATE '2008-11-10', WEEK(SUNDAY))`]:
    ["2008-12-25 00:00:00", "2008-12-25 15:00:00", "2008-11-30", "2008-12-31", "2008-11-15"],
  "SELECT EXTRACT(DAYOFWEEK FROM d), EXTRACT(WEEK FROM d), EXTRACT(WEEK(MONDAY) FROM d), EXTRACT(ISOWEEK FROM d), EXTRACT(YEAR FROM d) FROM (SELECT DATE '2017-11-05' AS d)":
    [[1, 45, 44, 44, 2017]],
  [`EXTRACT(HOUR FROM ${CHRISTMAS} AT TIME ZONE 'America/Los_Angeles'), EXTRACT(DATE FROM ${CHRISTMAS}), EXTRACT(ISOYEAR FROM DATE '2016-01-01')`]:
    [7, "2008-12-25", 2015],
  [`FORMAT_DATE('%b-%d-%Y', DATE '2008-12-25'), FORMAT_DATETIME('%b %Y', DATETIME '2008-12-25 15:30:00'), FORMAT_TIMESTAMP('%F %T', ${CHRISTMAS})`]:
    ["Dec-25-2008", "Dec 2008", "2008-12-25 15:30:00"],
};

const QUERIES = {
  "SELECT t, tags[OFFSET(0)].key FROM logs.events_2023, UNNEST(tags) AS t LIMIT 1": [
    ['{"key":"a","value":{"n":5}}', "a"],
  ],
  "SELECT MAX(t.value.n), COUNT(t.value.label) FROM `logs.events_*`, UNNEST(tags) AS t": [[5, 0]],
  "SELECT x FROM UNNEST([1, NULL]) AS x ORDER BY x": [[null], [1]],
  "SELECT MOD(x, 2) AS x, COUNT(*) FROM UNNEST([1, 3, 4]) AS x GROUP BY x HAVING x = 1": [[1, 2]],
  "SELECT x, SUM(x) FROM UNNEST([1, 2]) AS x GROUP BY ROLLUP (x) ORDER BY 1": [
    [null, 3],
    [1, 1],
    [2, 2],
  ],
  "SELECT * FROM UNNEST(['a', 'b']) AS x WITH OFFSET AS position ORDER BY position DESC": [
    ["b", 1],
    ["a", 0],
  ],
  "SELECT * FROM (SELECT 1 AS a, 2 AS x) FULL JOIN (SELECT 3 AS x, 4 AS b) USING (x) ORDER BY x": [
    [2, 1, null],
    [3, null, 4],
  ],
  "SELECT x FROM UNNEST([1, 2, 3, 3]) AS x EXCEPT DISTINCT SELECT 1.0 ORDER BY x DESC": [[3], [2]],
  "WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t WHERE n < 3) SELECT n FROM t ORDER BY n": [
    [1],
    [2],
    [3],
  ],
  "SELECT id, tags.key, value.n FROM my-project.logs.events_2023 e, UNNEST(tags) AS tags ORDER BY 2": [
    [1, "a", 5],
    [1, "b", null],
  ],
  "SELECT (SELECT value.n FROM UNNEST(tags) WHERE key = 'a'), tags[OFFSET(1)].key, EXISTS (SELECT 1) FROM logs.events_2023":
    [[5, "b", true]],
  "SELECT id, t.key FROM `logs`.`events_2024` LEFT JOIN UNNEST(tags) AS t": [[2, null]],
  "SELECT * EXCEPT (tags), _TABLE_SUFFIX FROM `my-project.logs.events_20*` ORDER BY id": [
    [1, null, "23"],
    [2, "x", "24"],
  ],
};

await defineTranslationTests(
  { dialect, warehouse: bigqueryWarehouse, definition },
  TABLES,
  { documented, statedRules, others: { ...AGGREGATES, ...SCALARS, ...DATES, ...QUERIES } },
  {
    "ST_GEOGPOINT(1, 2)": "The function ST_GEOGPOINT is not supported",
    "SAFE.SUBSTR('a', 1)": "SAFE.SUBSTR",
    "STRUCT(1 AS a)": "STRUCT",
    "CAST(1 AS BIGNUMERIC)": "BIGNUMERIC",
    "FORMAT_DATE('%c', CURRENT_DATE)": "%c",
    "DATE(CURRENT_TIMESTAMP, '+05')": "time zone",
    "REGEXP_EXTRACT('a', '(b)?a')": "optional",
    "ARRAY_AGG(1 LIMIT 1)": "LIMIT 1",
    "SUM(1) FILTER (WHERE true)": "SUM with this modifier",
    "PERCENTILE_CONT(1, 0.5 RESPECT NULLS) OVER ()": "PERCENTILE_CONT with this modifier",
    "'1' = 1": "Add a CAST",
    "CURRENT_DATE < CURRENT_TIMESTAMP": "Add a CAST",
    "1::STRING": '"::',
    "SELECT 1 UNION SELECT 2": "UNION SELECT",
    "SELECT id AS n FROM logs.events_2023 WHERE n = 1": "no such column: n",
    "SELECT id FROM other.logs.events_2023": "no such table",
    "SELECT id FROM logs.EVENTS_2023": "no such table",
  },
);
