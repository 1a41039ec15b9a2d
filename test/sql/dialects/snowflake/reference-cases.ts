// From the pages of https://docs.snowflake.com/en/sql-reference for each function and operator.
import { type Examples, FAILS, near } from "../duckdb/translation-suite.js";

const AGGR = "(VALUES (10, 11), (20, 22), (25, NULL), (30, 35)) t (v, v2)";
const GAPS = "(VALUES (1, 5), (2, 4), (3, NULL), (4, 2), (5, NULL), (6, NULL), (7, 6)) t (c1, c2)";
const DRINKS = "(VALUES ('coffee'), ('ice tea'), ('latte'), ('tea'), (NULL)) t (s)";
const APRIL_8 = "TO_TIMESTAMP('2024-04-08T23:39:20.123-07:00')";

const AGGREGATES: Examples = {
  [`SELECT PERCENTILE_CONT(0.25) WITHIN GROUP (ORDER BY v) FROM ${AGGR}`]: [[17.5]],
  "SELECT COUNT(*), COUNT(i), COUNT(DISTINCT i), COUNT(j) FROM (VALUES (11, 101), (11, 102), (11, NULL), (12, 101), (NULL, 101), (NULL, 102)) t (i, j)":
    [[6, 4, 2, 5]],
  'SELECT COUNT(PARSE_JSON(v):Title) FROM (VALUES (NULL), (\'{"Title": null}\'), (\'{"Title": "O"}\'), (\'{"Title": "I"}\')) t (v)':
    [[2]],
  "SELECT SUM(d), SUM(s) FROM (VALUES (1.1, '1.1'), (10, '10'), (2.2, '2.2'), (NULL, NULL), (9, '9.9')) t (d, s)": [
    [22.3, near(23.2)],
  ],
  "SELECT SUM(s) FROM (VALUES ('one')) t (s)": FAILS,
  "SELECT AVG(i), AVG(d) FROM (VALUES (1, 1.1), (1, 10), (2, 2.4), (2, NULL), (3, NULL), (NULL, 9.9)) t (i, d)": [
    [1.8, 5.85],
  ],
  "SELECT AVG(i) OVER ()::VARCHAR FROM (VALUES (3)) t (i)": [["3.000"]],
  "SELECT MIN(d), MAX(d) FROM (VALUES ('1'), ('5'), ('3'), ('2'), (NULL), ('7')) t (d)": [["1", "7"]],
  "SELECT MEDIAN(v), MEDIAN(v)::VARCHAR FROM (VALUES (10::DECIMAL(10, 2)), (20), (25), (30)) t (v)": [
    [22.5, "22.50000"],
  ],
  "SELECT STDDEV(c), STDDEV_SAMP(c), STDDEV_POP(c) FROM (VALUES (6), (10), (14)) t (c)": [[4, 4, near(3.265986375)]],
  [`SELECT VAR_SAMP(v), VAR_SAMP(v2), VAR_POP(v), VAR_POP(v2), CORR(v, v2), COVAR_POP(v, v2), COVAR_SAMP(v, v2) FROM ${AGGR}`]:
    [[72.9166666667, 144.3333333333, 54.6875, 96.2222222222, 0.9988445981, 80, 120].map(near)],
  "SELECT LISTAGG(s, '|') WITHIN GROUP (ORDER BY s) FROM (VALUES ('piña colada'), ('Pinatubo (Mount)'), ('pint'), ('Pinta')) t (s)":
    [["Pinatubo (Mount)|Pinta|pint|piña colada"]],
  "SELECT ARRAY_AGG(DISTINCT s) WITHIN GROUP (ORDER BY s ASC) FROM (VALUES ('O'), ('F'), ('O')) t (s)": [['["F","O"]']],
  "SELECT i FROM (VALUES (1, 'A', 1), (2, 'A', 2), (3, 'B', 1), (4, 'B', 2)) t (i, p, o) QUALIFY ROW_NUMBER() OVER (PARTITION BY p ORDER BY o) = 1 ORDER BY i":
    [[1], [3]],
  "SELECT RANK() OVER (ORDER BY b DESC), DENSE_RANK() OVER (ORDER BY b DESC) FROM (VALUES (100), (110), (120), (130), (110)) t (b) ORDER BY b LIMIT 2":
    [
      [5, 4],
      [3, 3],
    ],
  [`SELECT LAG(c2) IGNORE NULLS OVER (ORDER BY c1) FROM ${GAPS} ORDER BY c1`]: [null, 5, 4, 4, 2, 2, 2].map((c) => [c]),
  [`SELECT LEAD(c2) IGNORE NULLS OVER (ORDER BY c1) FROM ${GAPS} ORDER BY c1`]: [4, 2, 2, 6, 6, 6, null].map((c) => [
    c,
  ]),
  "SELECT LAST_VALUE(c) OVER (ORDER BY c) FROM (VALUES (10), (11), (12)) t (c)": [[12], [12], [12]],
  "SELECT FIRST_VALUE(p) OVER (ORDER BY p ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING), NTH_VALUE(p, 2) OVER (ORDER BY p ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM (VALUES (3), (4), (5), (6)) t (p) ORDER BY p LIMIT 3":
    [
      [3, 4],
      [3, 4],
      [4, 5],
    ],
};

const NUMBERS: Examples = {
  "TRUNCATE(-975.975::FLOAT)": [-975],
  "10.01 * 1.1, 10.001 * .001, .1 * .0000000000001, 2 / 7, 10.1 / 2.1 = 4.8095238, 10.001 / .001": [
    11.011,
    0.010001,
    0,
    0.285714,
    true,
    10001,
  ],
  "1 / 0": FAILS,
  "DIV0(1, 2), DIV0(1, 0), MOD(3, 2), MOD(4.5, 1.2), MOD(-3, 2), ABS(-4.5), SIGN(-1.35e-10), SIGN(0)": [
    0.5, 0, 1, 0.9, -1, 4.5, -1, 0,
  ],
  "ROUND(135.135), ROUND(-975.975), ROUND(2.5, 0), ROUND(-2.5, 0), FLOOR(135.135), FLOOR(-975.975), CEIL(135.135), CEIL(-975.975)":
    [135, -976, 3, -3, 135, -976, 136, -975],
  "ROUND(-975.975::FLOAT, 2), ROUND(135.135::FLOAT, 1), ROUND(1.005::FLOAT, 2), ROUND(10.005::FLOAT, 2), ROUND(1.005, 2), TRUNC(-975.975::FLOAT, 2), TRUNC(135.135::FLOAT, 3)":
    [-975.98, 135.1, 1, 10.01, 1.01, -975.97, 135.135],
  "SQRT(2), POW(2, 0.5), POW(2, -1), EXP(1), LN(10), LOG(2, 0.5), LOG(10, 20)": [
    Math.SQRT2,
    Math.SQRT2,
    0.5,
    Math.E,
    Math.LN10,
    -1,
    1.301029996,
  ].map(near),
  "SIN(PI() / 3), COS(PI() / 3), TAN(PI() / 3), ASIN(0.5), ACOS(0.5), ATAN(1), ATAN2(5, 5), RADIANS(60)": [
    0.8660254038, 0.5, 1.732050808, 0.5235987756, 1.047197551, 0.7853981634, 0.7853981634, 1.047197551,
  ].map(near),
  "TO_DECIMAL('345.123'), TRY_TO_DECIMAL('345.123', 10, 2), TRY_TO_DECIMAL('345.123', 4, 2), TRY_TO_DECIMAL('aaa')": [
    345,
    345.12,
    null,
    null,
  ],
  "TO_DECIMAL('345.123', 4, 2)": FAILS,
  "TO_DOUBLE(1.1), TO_DOUBLE('2.2'), TO_DOUBLE(TO_VARIANT(3.14)), TRY_TO_DOUBLE('3.1415926'), TRY_TO_DOUBLE('Invalid')":
    [1.1, 2.2, 3.14, near(Math.PI), null],
  "COALESCE(NULL, 2, 3), COALESCE('17', 1), NVL(NULL, '555-01111'), ZEROIFNULL(NULL), NULLIF(0, 0), NULLIF(1, NULL), IFF(NULL, 'true', 'false')":
    [2, 17, "555-01111", 0, null, 1, "false"],
  "COALESCE('foo', 1)": FAILS,
  "GREATEST(2, 4, -1), GREATEST(3, 6, NULL), LEAST(1, 3, 0, 4), LEAST(3, 6, NULL)": [4, null, 0, null],
};

const TEXTS: Examples = {
  "REGEXP_REPLACE('Customers - (NY)', '\\\\(|\\\\)', ''), REGEXP_REPLACE('firstname middlename lastname', '(.*) (.*) (.*)', '\\\\3, \\\\1 \\\\2'), REGEXP_REPLACE('Hellooo World', '\\\\b(\\\\S*)o(\\\\S*)\\\\b')":
    ["Customers - NY", "lastname, firstname middlename", " "],
  "REGEXP_SUBSTR('A thespian theater is nearby.', 'the\\\\W+\\\\w+'), REGEXP_SUBSTR('A MAN A PLAN A CANAL', 'A\\\\W+(\\\\w+)', 1, 2, 'e', 1), REGEXP_SUBSTR('Hellooo World', '\\\\b\\\\S*o\\\\S*\\\\b', 3), REGEXP_SUBSTR('PACK MY BOX WITH FIVE DOZEN LIQUOR JUGS', '\\\\b\\\\S*o\\\\S*\\\\b', 3, 3, 'i'), REGEXP_SUBSTR('200 2216', '\\\\d{3} (\\\\d+)', 1, 1, 'e')":
    [null, "PLAN", "llooo", "LIQUOR", "2216"],
  "REGEXP_LIKE('San Jose', 'san.*', 'i'), REGEXP_LIKE('San Jose', 'san.*')": [true, false],
  "CONCAT('co', 'd', 'e'), CONCAT('Colorado ', 'River ', NULL), LOWER('ÄäÖößÜü'), UPPER('ÄäÖößÜü'), LENGTH('圣诞节快乐'), REVERSE('Hello, world!'), REVERSE('2019-05-22'::DATE)":
    ["code", null, "ääöößüü", "ÄÄÖÖSSÜÜ", 5, "!dlrow ,olleH", "22-50-9102"],
  "SUBSTR('testing 1 2 3', 9, 3), SUBSTR('mystring', -1, 3), SUBSTR('mystring', -7, 3), SUBSTR('mystring', 0, 3), SUBSTR('mystring', 3, NULL), LEFT('ABCDEF', 3), RIGHT('800-555-0100', 8)":
    ["1 2", "g", "yst", "mys", null, "ABC", "555-0100"],
  "SELECT SUBSTR(e, POSITION('@' IN e) + 1) FROM (VALUES ('some_text@example.com')) t (e)": [["example.com"]],
  "LPAD('123.50', 19, '*_'), LPAD('Twelve Dollars', 10, '$'), RPAD('123.50', 19, '*_'), TRIM('*-*ABC-*-', '*-'), LTRIM('  #Leading Spaces'), RTRIM('Trailing Spaces#  ', '# ')":
    ["*_*_*_*_*_*_*123.50", "Twelve Dol", "123.50*_*_*_*_*_*_*", "ABC", "#Leading Spaces", "Trailing Spaces"],
  "REPLACE('down', 'down', 'up'), REPLACE('abcd', 'bc'), SPLIT('127.0.0.1', '.'), SPLIT('127.0.0.1', '.')[0]": [
    "up",
    "ad",
    '["127","0","0","1"]',
    '"127"',
  ],
  "SPLIT_PART('11.22.33', '.', 0), SPLIT_PART('11.22.33', '.', 4), SPLIT_PART('11.22.33', '.', -1), SPLIT_PART('11.22.33', '.', -4), SPLIT_PART('user@snowflake.com', '', -1), SPLIT_PART('user@snowflake.com', '', 2)":
    ["11", "", "33", "", "user@snowflake.com", ""],
  [`SELECT s, STARTSWITH(s, 'te'), ENDSWITH(s, 'te') FROM ${DRINKS} WHERE CONTAINS(s, 'te') ORDER BY s`]: [
    ["ice tea", false, false],
    ["latte", false, true],
    ["tea", true, false],
  ],
  "REGEXP_LIKE('San Francisco', '.*Fran.*'), REGEXP_LIKE('San Jose', '\\\\w+\\\\s\\\\w+'), REGEXP_LIKE('San Luis Obispo', '\\\\w+\\\\s\\\\w+')":
    [true, true, false],
  "SELECT index, value FROM (VALUES ('a.b.c'), ('')) t (v), LATERAL SPLIT_TO_TABLE(v, '.') ORDER BY value": [
    [1, ""],
    [1, "a"],
    [2, "b"],
    [3, "c"],
  ],
};

const DOCUMENTS: Examples = {
  'PARSE_JSON(\'null\'), PARSE_JSON(NULL), PARSE_JSON(\'{"PI":3.14}\') = TO_VARIANT(\'{"PI":3.14}\'), TRY_PARSE_JSON(\'{ "bad" : "json", "close_brace": 10 \')':
    ["null", null, false, null],
  "ARRAY_SIZE(PARSE_JSON('[1, 2, 3]')), ARRAY_CONTAINS('hello'::VARIANT, PARSE_JSON('[\"hello\", \"hi\"]')), ARRAY_CONTAINS('hello'::VARIANT, PARSE_JSON('[\"hola\"]')), ARRAY_CONTAINS(NULL, PARSE_JSON('[\"hola\", null]'))":
    [3, true, false, null],
  'SELECT key, index, value FROM TABLE(FLATTEN(INPUT => PARSE_JSON(\'{"a":1, "b":[77,88]}\'))) ORDER BY key': [
    ["a", null, "1"],
    ["b", null, "[77,88]"],
  ],
  "SELECT value FROM TABLE(FLATTEN(INPUT => PARSE_JSON('[]')))": [],
  "SELECT key, index, value FROM TABLE(FLATTEN(INPUT => PARSE_JSON('[]'), OUTER => TRUE))": [[null, null, null]],
};

const DATES: Examples = {
  "TO_DATE('2024-05-10'), DATE('2024.05.10', 'YYYY.MM.DD'), TO_DATE('31536000'), TO_DATE('31536000000000000'), TRY_TO_DATE('Invalid'), TRY_TO_DATE('2024-05-10', 'MM/DD/YYYY')":
    ["2024-05-10", "2024-05-10", "1971-01-01", "1971-01-01", null, null],
  "TO_TIMESTAMP_NTZ(40 * 365.25 * 86400 * 1000 + 456, 3), TO_TIMESTAMP(1000000000, 0), TO_TIMESTAMP(1000000000, 6), TO_TIMESTAMP(1000000000, 9), TRY_TO_TIMESTAMP('2024-01-15 12:30:00'), TRY_TO_TIMESTAMP('Invalid')":
    [
      "2010-01-01 00:00:00.456",
      "2001-09-09 01:46:40",
      "1970-01-01 00:16:40",
      "1970-01-01 00:00:01",
      "2024-01-15 12:30:00",
      null,
    ],
  "TO_VARCHAR('03-April-2024'::DATE), TO_VARCHAR('03-April-2024'::DATE, 'yyyy.mm.dd'), TO_CHAR(TO_DATE('2025-01-01'), 'MMMM'), MONTHNAME(TO_TIMESTAMP('2025-04-03 10:00')), DAYNAME(TO_DATE('2024-04-01'))":
    ["2024-04-03", "2024.04.03", "January", "Apr", "Mon"],
  "DATE_FROM_PARTS(2010, 1, 100), DATE_FROM_PARTS(2004, 0, 1), DATE_FROM_PARTS(2004, -1, -1), LAST_DAY(TO_DATE('2025-05-08T23:39:20.123-07:00'))":
    ["2010-04-10", "2003-12-01", "2003-10-30", "2025-05-31"],
  "SELECT '2025-04-11T23:39:20.123-07:00'::TIMESTAMP AS t, YEAR(t), QUARTER(t), MONTH(t), DAY(t), DAYOFMONTH(t), DAYOFYEAR(t), HOUR(t), MINUTE(t), SECOND(t)":
    [["2025-04-11 23:39:20.123", 2025, 2, 4, 11, 11, 101, 23, 39, 20]],
  "SELECT '2016-01-02T23:39:20.123-07:00'::TIMESTAMP AS t, WEEK(t), WEEKISO(t), WEEKOFYEAR(t), DAYOFWEEK('2025-04-05'::DATE), DAYOFWEEKISO('2025-04-05'::DATE)":
    [["2016-01-02 23:39:20.123", 53, 53, 53, 6, 6]],
  [`DATE_PART(quarter, '2024-04-08'::DATE), DATE_PART(epoch_second, ${APRIL_8}), DATE_PART(epoch_millisecond, ${APRIL_8})`]:
    [2, 1712619560, 1712619560123],
  "DATE_TRUNC('year', '2024-05-09'::DATE), DATE_TRUNC('week', '2024-05-09'::DATE), DATE_TRUNC('hour', '2024-05-09 08:50:57.891 -0700'::TIMESTAMP)":
    ["2024-01-01", "2024-05-06", "2024-05-09 08:00:00"],
  "DATEADD(year, -2, TO_DATE('2022-05-08')), DATEADD(hour, 2, '2022-04-05'::DATE), DATEADD(month, 1, '2023-01-31'::DATE), DATEADD(month, 1, '2023-02-28'::DATE)":
    ["2020-05-08", "2022-04-05 02:00:00", "2023-02-28", "2023-03-28"],
  "DATEDIFF(year, '2015-12-31', '2016-01-01'), DATEDIFF(month, '2016-01-01', '2017-12-31'), DATEDIFF(hour, '2016-01-01 01:59:59'::TIMESTAMP, '2016-01-01 02:00:00'::TIMESTAMP), '2017-12-31'::DATE - '2016-01-01'::DATE":
    [1, 23, 1, 730],
  "CONVERT_TIMEZONE('Europe/Warsaw', 'UTC', '2024-01-01 00:00:00'::TIMESTAMP_NTZ), CONVERT_TIMEZONE('America/Los_Angeles', '2024-04-05 12:00:00 +02:00')::TIMESTAMP_NTZ":
    ["2023-12-31 23:00:00", "2024-04-05 03:00:00"],
};

export const documented: Examples = { ...AGGREGATES, ...NUMBERS, ...TEXTS, ...DOCUMENTS, ...DATES };

export const statedRules: Examples = {
  // Aliases of functions above.
  [`SELECT VARIANCE(v), LEN('ab'), SUBSTRING('mystring', -9), POWER(2, 3), IFNULL(NULL, 1), RLIKE('ab', 'a'), TO_NUMBER('1.5'), TRY_TO_NUMBER('a') FROM ${AGGR}`]:
    [[near(72.9166666667), 2, "", 8, 1, false, 2, null]],
  "TIMESTAMPADD(month, 1, '2023-01-31'::DATE), TIMESTAMPDIFF(month, '2021-01-01'::DATE, '2021-02-28'::DATE), TO_TIMESTAMP_LTZ('2024-04-05 01:02:03+02:00'), TRY_TO_TIMESTAMP_NTZ('Invalid')":
    ["2023-02-28", 1, "2024-04-04 23:02:03", null],
  "SELECT PERCENT_RANK() OVER (ORDER BY p), CUME_DIST() OVER (ORDER BY p) FROM (VALUES (1), (2), (2)) t (p) ORDER BY p":
    [
      [0, near(1 / 3)],
      [0.5, 1],
      [0.5, 1],
    ],
  "SELECT NTILE(4) OVER (ORDER BY s) FROM (VALUES (1), (2), (3), (4), (5), (6)) t (s) ORDER BY s": [
    1, 1, 2, 2, 3, 4,
  ].map((tile) => [tile]),
  "SELECT ANY_VALUE(x) FROM (VALUES (NULL), (1)) t (x)": [[null]],
  "LPAD('ab', 4, ''), RPAD('abc', 2, ''), LEFT('ab', -1), TRY_TO_DOUBLE('inf') > 1, PARSE_JSON(' '), RANDOM() IS NOT NULL":
    ["ab", "ab", "", true, null, true],
  "CURRENT_DATE(), CURRENT_TIMESTAMP": ["2025-06-15", "2025-06-15 12:00:00"],
  "SELECT 1 UNION SELECT 2 INTERSECT SELECT 3": [[1]],
  "TO_NUMERIC('1.5'), TRY_TO_NUMERIC('a')": [2, null],
  "LOG(1, 2)": FAILS,
  "ACOS(2)": FAILS,
};
