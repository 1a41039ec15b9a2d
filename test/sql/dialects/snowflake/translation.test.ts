// The cases in this file are model-written, and were checked against no reference. None was run on the service.
import { dialect } from "../../../../src/domains/sql/dialects/snowflake/dialect.js";
import { snowflakeWarehouse } from "../../../../src/domains/sql/dialects/snowflake/translation/warehouse.js";
import { readScriptDefinition } from "../duckdb/fixtures.js";
import { defineTranslationTests, FAILS, near } from "../duckdb/translation-suite.js";
import { documented, statedRules } from "./reference-cases.js";

const definition = await readScriptDefinition(
  `create or replace TABLE SHOP.PUBLIC.CAR_SALES (ID NUMBER(38,0), "src" VARIANT);`,
);
const TABLES = [[[1, '{"dealership": "Valley View", "vehicle": [{"make": "Honda", "price": "20275"}], "note": null}']]];

const AGGREGATES = {
  "SELECT COUNT(*), COUNT(DISTINCT x), SUM(x), AVG(x) = 1.333333, MIN(x), MAX(x), MEDIAN(x) FROM (VALUES (1), (1), (2), (NULL)) t (x)":
    [[4, 2, 4, true, 1, 2, 1]],
  "SELECT CORR(y, x), COVAR_POP(y, x), COVAR_SAMP(y, x), CORR(1, x) FROM (VALUES (10, 11), (20, 22), (25, NULL), (30, 35)) t (y, x)":
    [[near(0.9988446), 80, 120, null]],
  "SELECT LISTAGG(x, '|') WITHIN GROUP (ORDER BY x DESC), ARRAY_AGG(x) WITHIN GROUP (ORDER BY x) FROM (VALUES (1), (NULL), (2)) t (x)":
    [["2|1", "[1,2]"]],
  "SELECT LISTAGG(id), ARRAY_AGG(id) FROM car_sales WHERE id > 1": [["", "[]"]],
  "SELECT ROW_NUMBER() OVER (ORDER BY x), DENSE_RANK() OVER (ORDER BY x), NTILE(2) OVER (ORDER BY x), PERCENT_RANK() OVER (ORDER BY x), CUME_DIST() OVER (ORDER BY x) FROM (VALUES (1), (2), (2), (5)) t (x) QUALIFY RANK() OVER (ORDER BY x) = 4":
    [[4, 3, 2, 1, 1]],
  "SELECT LAG(x, 1, 0) OVER (ORDER BY x), LEAD(x) OVER (ORDER BY x), FIRST_VALUE(x) IGNORE NULLS OVER (ORDER BY x DESC), LAST_VALUE(x) OVER (ORDER BY x DESC), NTH_VALUE(x, 2) OVER (ORDER BY x) FROM (VALUES (2), (NULL), (1)) t (x) ORDER BY x":
    [
      [0, 2, 2, 1, 2],
      [1, null, 2, 1, 2],
      [2, null, 2, 1, 2],
    ],
};

const SCALARS = {
  "2 / 7, 10.1 / 2.1 = 4.8095238, 10.001 / .001, 10.01 * 1.1, 1 / 3 * 3, 2::FLOAT / 8, 0.1 + 0.2 = 0.3, 7 % 4, '2' + 1":
    [0.285714, true, 10001, 11.011, 0.999999, 0.25, true, 3, 3],
  "'a' = 1": FAILS,
  "ROUND(2.5), ROUND(-2.5), ROUND(135.135, 2), ROUND(135.135, -1), TRUNC(-975.975, 1), FLOOR(-975.975), CEIL(135.135), ROUND(2.5::FLOAT)":
    [3, -3, 135.14, 140, -975.9, -976, 136, 3],
  "TO_NUMBER('12.3456'), TO_NUMBER('98.76546', 10, 1), TO_DECIMAL('98.76546'), TRY_TO_NUMBER('ab'), TRY_TO_DECIMAL('345.123', 10, 2), TO_DOUBLE('1.1'), TRY_TO_DOUBLE('not a number')":
    [12, 98.8, 99, null, 345.12, 1.1, null],
  "CAST('9.8765' AS NUMBER(5, 2)), 1.5::INT, TRY_CAST('ABCD' AS INT), 'yes'::BOOLEAN, 0::BOOLEAN, TO_VARCHAR(1.50::NUMBER(3, 2)), '1.5' = 2, 1 = '1', TRUE = 1":
    [9.88, 2, null, true, false, "1.50", false, true, true],
  "CONCAT('George Washington ', 'Carver'), CONCAT('a', NULL), 'a' || 1, LOWER('The'), UPPER('The'), REVERSE('Hello'), LENGTH('圣诞节快乐'), LEN('')":
    ["George Washington Carver", null, "a1", "the", "THE", "olleH", 5, 0],
  "SUBSTR('testing 1 2 3', 9, 5), SUBSTRING('testing', 0, 2), SUBSTR('testing', -3), SUBSTR('testing', 2, -1), LEFT('ABCDEF', 3), RIGHT('ABCDEFG', 3), LPAD('123.00', 10, '$'), RPAD('ab', 1)":
    ["1 2 3", "te", "ing", "", "ABC", "EFG", "$$$$123.00", "a"],
  "TRIM(' \\ta '), LTRIM('#000000123', '0#'), RTRIM('$125.00', '0.'), REPLACE('abcd', 'bc'), REPLACE('down', 'down', 'up'), POSITION('an', 'banana'), POSITION('n' IN 'banana')":
    ["\ta", "123", "$125", "ad", "up", 2, 3],
  "CONTAINS('ice tea', 'te'), STARTSWITH('tea', 'te'), ENDSWITH('latte', 'te'), 'Tea' LIKE 't%', 'Tea' ILIKE 't%', '1_0' LIKE '%^_%' ESCAPE '^', 'it''s', 'a\\'b', '\\d', $$\\d$$":
    [true, true, true, false, true, true, "it's", "a'b", "d", "\\d"],
  "SPLIT('127.0.0.1', '.'), SPLIT_PART('11.22.33', '.', 0), SPLIT_PART('11.22.33', '.', -1), SPLIT_PART('11.22.33', '.', 4), SPLIT_PART('a.b', '', 1), SPLIT_PART(NULL, '.', 1)":
    ['["127","0","0","1"]', "11", "33", "", "a.b", null],
  "REGEXP_LIKE('San Francisco', 'San.*'), REGEXP_LIKE('San Francisco', 'San'), RLIKE('San Jose', '\\\\w+ \\\\w+'), 'Sacramento' NOT RLIKE 'San.*'":
    [true, false, true, true],
  "PARSE_JSON('{\"a\": \"x\"}'):a::STRING, PARSE_JSON('{\"a\": \"x\"}'):a, PARSE_JSON('null') IS NULL, PARSE_JSON('null')::STRING, TRY_PARSE_JSON('{ \"x\" : ')":
    ["x", '"x"', false, null, null],
  "ARRAY_SIZE(PARSE_JSON('[1, 2, 3]')), ARRAY_SIZE(PARSE_JSON('{}')), ARRAY_CONTAINS('hi'::VARIANT, SPLIT('hello,hi', ',')), ARRAY_CONTAINS(TO_VARIANT(1), PARSE_JSON('[2]'))":
    [3, null, true, false],
};

const DATES = {
  "TO_DATE('2024-05-10'), DATE('2013-05-17 10:00:00'), TO_DATE('2024.05.10', 'YYYY.MM.DD'), '05-Mar-2016'::DATE, TRY_TO_DATE('Invalid'), TO_DATE('31536000'), TO_DATE('31536000000')":
    ["2024-05-10", "2013-05-17", "2024-05-10", "2016-03-05", null, "1971-01-01", "1971-01-01"],
  "TO_DATE('Invalid')": FAILS,
  "TO_TIMESTAMP('04/05/2024 01:02:03', 'mm/dd/yyyy hh24:mi:ss'), TO_TIMESTAMP_LTZ('2024-04-05 01:02:03+02:00'), TRY_TO_TIMESTAMP('2024-01-15 12:30:00'), TRY_TO_TIMESTAMP_NTZ('Invalid')":
    ["2024-04-05 01:02:03", "2024-04-04 23:02:03", "2024-01-15 12:30:00", null],
  "TO_VARCHAR('2024-04-05 01:02:03'::TIMESTAMP, 'mm/dd/yyyy, hh24:mi'), TO_CHAR('03-Apr-2024'::DATE, 'yyyy.mm.dd'), TO_CHAR('2024-04-05'::TIMESTAMP), DAYNAME('2024-04-01'::DATE), MONTHNAME('2025-01-01'::DATE)":
    ["04/05/2024, 01:02", "2024.04.03", "2024-04-05 00:00:00.000", "Mon", "Jan"],
  "SELECT WEEK(d), WEEKISO(d), WEEKOFYEAR(d), DAYOFWEEK(d), DAYOFWEEKISO(d), DATE_TRUNC('week', d) FROM (SELECT '2017-01-01'::DATE AS d)":
    [[52, 52, 52, 0, 7, "2016-12-26"]],
  "DATEADD(year, 2, TO_DATE('2022-05-08')), DATEADD(hour, 2, TO_DATE('2022-05-08')), DATEADD(MONTH, 1, '2000-01-31'::DATE), TIMESTAMPADD(MONTH, 1, '2000-02-29'::DATE), DATEADD(day, -1, '2000-01-01')":
    ["2024-05-08", "2022-05-08 02:00:00", "2000-02-29", "2000-03-29", "1999-12-31 00:00:00"],
  "DATEDIFF(year, '2020-04-09 14:39:20'::TIMESTAMP, '2023-05-08 23:39:20'::TIMESTAMP), DATEDIFF(month, '2021-01-31', '2021-02-01'), TIMESTAMPDIFF(hour, '2021-01-01 00:59:00', '2021-01-01 01:01:00'), DATEDIFF(week, '2017-01-01'::DATE, '2017-01-02'::DATE)":
    [3, 1, 1, 1],
  "TO_DATE('2018-04-15') + INTERVAL '1 year', TO_DATE('2018-04-15') + 1, TO_DATE('2018-04-15') - TO_DATE('2018-04-01'), TO_DATE('2018-04-15') < '2018-04-16'::TIMESTAMP":
    ["2019-04-15", "2018-04-16", 14, true],
};

const QUERIES = {
  "SELECT column1 FROM (VALUES (1), (NULL)) ORDER BY 1 DESC": [[null], [1]],
  "SELECT id + 1 AS next, next * 2 FROM shop.public.car_sales WHERE next = 2": [[2, 4]],
  "SELECT x % 2 AS x, COUNT(*) FROM (VALUES (1), (3)) t (x) GROUP BY x": [
    [1, 1],
    [1, 1],
  ],
  "SELECT x % 2 AS parity, COUNT(*) FROM (VALUES (1), (3)) t (x) GROUP BY ALL": [[1, 2]],
  "SELECT 1 UNION SELECT 2.5 MINUS SELECT 1": [[2.5]],
  'SELECT "src":dealership::STRING, "src":Dealership, "src":vehicle[0].price::NUMBER * 0.10, "src"[\'vehicle\'][0][\'make\'] = \'Honda\', "src":note IS NULL FROM car_sales':
    [["Valley View", null, 2027.5, true, false]],
  'SELECT * EXCLUDE ("src") FROM car_sales': [[1]],
  'SELECT id, f.index, f.value:make::STRING FROM car_sales, LATERAL FLATTEN(INPUT => "src":vehicle) f': [
    [1, 0, "Honda"],
  ],
  'SELECT key, index, value FROM TABLE(FLATTEN(PARSE_JSON(\'{"a": 10, "b": 9}\'))) ORDER BY value': [
    ["b", null, "9"],
    ["a", null, "10"],
  ],
};

await defineTranslationTests(
  { dialect, warehouse: snowflakeWarehouse, definition },
  TABLES,
  { documented, statedRules, others: { ...AGGREGATES, ...SCALARS, ...DATES, ...QUERIES } },
  {
    "TO_GEOGRAPHY('POINT(1 2)')": "The function TO_GEOGRAPHY is not supported",
    "TO_CHAR(1.5, '999.9')": "TO_CHAR(decimal, text)",
    "TO_CHAR(CURRENT_DATE, 'YYYY Q')": "The format element Q",
    "1.5::FLOAT::STRING": "A cast from float to text",
    "TRY_CAST(CURRENT_DATE AS STRING)": "TRY_CAST takes text",
    "GREATEST('9', 10)": "GREATEST(text, integer)",
    "VAR_SAMP(DISTINCT 1) OVER ()": "VAR_SAMP with this modifier",
    "CONVERT_TIMEZONE('Asia/Tokyo', CURRENT_TIMESTAMP) > '2024-01-01'": "opaque",
    "SELECT TOP 1 id FROM car_sales": "TOP",
    "SELECT src FROM car_sales": "no such column: SRC",
    "SELECT * FROM car_sales PIVOT (SUM(id) FOR id IN (1))": "PIVOT",
    "SELECT seq FROM TABLE(FLATTEN(PARSE_JSON('[1]')))": "The column SEQ of FLATTEN",
    "SELECT 1 FROM TABLE(FLATTEN(PARSE_JSON('[1]'), RECURSIVE => TRUE))": "RECURSIVE",
  },
);
