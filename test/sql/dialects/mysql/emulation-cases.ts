export const SCRIPT = `
  CREATE TABLE people (
    id INT PRIMARY KEY, name VARCHAR(20), code VARCHAR(20) COLLATE utf8mb4_bin,
    legacy VARCHAR(20) COLLATE utf8mb4_general_ci, size ENUM('small', 'medium', 'large'), born DATE, seen DATETIME,
    pay DECIMAL(8, 2), ratio FLOAT, team INT, shift TIME, details JSON, double_pay DECIMAL(9, 2) AS (pay * 2)
  ) ENGINE=InnoDB;
  CREATE TABLE teams (team INT PRIMARY KEY, title VARCHAR(20) NOT NULL);
  CREATE VIEW team_sizes (team, total) AS SELECT team, count(*) FROM people GROUP BY team;
  INSERT INTO people (id, name, code, legacy, size, born, seen, pay, ratio, team, shift, details) VALUES
    (1, 'José', 'a', 'x', 'large', '1990-01-31', '2024-12-30 23:59:59', 0.10, 0.1, 1, '08:30:00', '{"b": [1, 2], "a": "x"}'),
    (2, 'JOSE', 'A', 'X ', 'small', '2000-02-29', '2023-01-01 00:00:00', 0.20, 0.5, 1, '23:00:00', '{"a": null}'),
    (3, 'jose ', 'a ', 'ß', 'medium', '1985-12-01', '2024-03-10 12:00:00', 1234.55, NULL, 2, NULL, '{"a": 5}'),
    (4, '_under', 'B', 's', 'small', NULL, NULL, NULL, 2.5, NULL, '100:00:00', NULL),
    (5, '12abc', NULL, NULL, NULL, '2024-01-01', '2024-01-01 00:00:00', -2.50, -1, 2, '00:00:01', '[]');
  INSERT INTO teams VALUES (1, 'Red'), (2, 'blue'), (3, 'RED');`;

const selectEach = (...expressions: string[]) => expressions.map((sql) => `SELECT ${sql} FROM people ORDER BY id`);

/** Each has one possible result, in one order. */
export const QUERIES = [
  "SELECT id FROM people ORDER BY name, id",
  "SELECT id FROM people ORDER BY code, id",
  "SELECT id FROM people ORDER BY legacy DESC, id",
  "SELECT id FROM people ORDER BY size, id",
  "SELECT count(DISTINCT name), count(DISTINCT code), count(DISTINCT legacy), count(DISTINCT name, team) FROM people",
  "SELECT min(name), max(name), min(code), max(size), min(born), sum(pay), round(avg(pay), 3) FROM people",
  "SELECT count(*) FROM people GROUP BY name ORDER BY name",
  "SELECT DISTINCT lower(title) FROM teams ORDER BY 1",
  "SELECT count(*) FROM (SELECT DISTINCT name FROM people) d",
  "SELECT count(*) FROM (SELECT name FROM people UNION SELECT title FROM teams) d",
  "SELECT count(*) FROM (SELECT title FROM teams INTERSECT SELECT 'réd') d",
  "SELECT team FROM teams EXCEPT SELECT team FROM people",
  "SELECT id AS n FROM people WHERE id < 3 UNION ALL SELECT title FROM teams WHERE team = 2 ORDER BY n DESC LIMIT 1, 2",
  "SELECT team, sum(pay) AS pay FROM people GROUP BY team HAVING pay > 0.25 ORDER BY pay",
  "SELECT 1 FROM people HAVING count(*) > 1",
  "SELECT year(seen) - year(born), sum(year(born)) - 3000 FROM people GROUP BY id ORDER BY id",
  "SELECT id * 2 AS twice FROM people HAVING twice > 6 ORDER BY 1",
  "SELECT year(born) AS y, count(*) FROM people GROUP BY y ORDER BY y",
  "SELECT team, title, id FROM people RIGHT JOIN teams USING (team) ORDER BY team, id",
  "SELECT p.id FROM people p JOIN people q ON p.name = q.name AND p.id < q.id",
  "SELECT t.title, total FROM team_sizes JOIN teams t USING (team) ORDER BY t.team",
  "SELECT t.* FROM teams t JOIN people p ON p.team = t.team GROUP BY p.team ORDER BY 2",
  "SELECT team FROM people GROUP BY team HAVING count(*) >= ALL (SELECT count(*) FROM people GROUP BY team) ORDER BY 1",
  "SELECT group_concat(DISTINCT upper(title) SEPARATOR '|'), group_concat(team, title ORDER BY team DESC) FROM teams",
  "SELECT round(stddev(pay), 4), round(var_samp(id), 4), round(variance(team), 4) FROM people",
  "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT sum(i) FROM n",
  "WITH a AS (SELECT name FROM people), b (n) AS (SELECT count(*) FROM a WHERE name = 'jose') SELECT n FROM b",
  `SELECT "double ""quoted""", 'it\\'s', 'a\\\\b', 1 || 0, 1 XOR 1, !0, NULL <=> NULL FROM DUAL # comment`,
  ...selectEach(
    "name = 'jose', code = 'a', legacy = 'x', legacy = 's', BINARY name = 'JOSE', name COLLATE utf8mb4_0900_as_cs < 'José'",
    "name IN ('JOSÉ', 'x'), code IN ('a'), name IN (SELECT upper(name) FROM people WHERE id = 1), id IN ('1', 2)",
    "name BETWEEN 'a' AND 'K', CASE name WHEN 'jose' THEN 1 ELSE 0 END, nullif(name, 'jose'), field(code, 'B', 'a')",
    "name LIKE 'JOS_', code LIKE 'a%', name LIKE '\\_%', name NOT LIKE '%E%', born LIKE '19%', id LIKE '1'",
    "name REGEXP '^j[[:alpha:]]+$', code RLIKE 'a', regexp_replace(name, 'o(s)', '$1'), regexp_substr(name, '[0-9]+')",
    "instr(name, 'SE'), locate('e', name, 2), position('a' IN code), replace(name, 'J', 'x'), strcmp(name, 'jose')",
    "length(name), char_length(name), upper(name), substring(name, -2), substr(name, 0), left(name, 2), right(name, 0)",
    "trim(name), trim(LEADING 'J' FROM name), lpad(id, 3, '0'), rpad(name, 2, 'x'), substring_index(name, 'o', -1)",
    "concat(name, ' ', pay, id), concat_ws('-', code, born), concat(id / 4), concat(id * 5e-1), format(pay, 1)",
    "name = 12, name + 1, name > 0, size + 0, born + 0, cast(name AS SIGNED), cast(pay AS CHAR), if(name, 1, 0)",
    "id / 2, id DIV 2, -id % 2, id / 0, pay % 1, pay DIV 0.1, pay + 0.2 = 0.3, pay * 3 = 0.3, ratio = 0.1, double_pay",
    "round(pay), round(pay, 1), round(ratio), round(id * 15, -1), truncate(pay, 1), floor(pay), ceil(pay), abs(pay)",
    "cast(pay AS SIGNED), cast(id AS DECIMAL(3, 2)) * 5, cast(pay AS DECIMAL(3, 1)), convert(id, CHAR), sqrt(pay) > 1",
    "coalesce(pay, 'none'), ifnull(born, seen), greatest(name, 'K'), least(id, pay), if(id > 2, born, 'early')",
    "born > '1990-1-31', born = seen, seen > '2024-03-10', born > 2000, born >= 20000229, born BETWEEN '1990' AND '2001'",
    "year(born), quarter(born), dayofweek(born), weekday(born), dayofyear(born), dayname(born), last_day(born)",
    "week(seen), week(seen, 1), week(seen, 2), week(seen, 3), week(seen, 4), week(seen, 5), week(seen, 6), yearweek(seen)",
    "date_format(seen, '%Y-%m %b %D %W %H:%i %r %j %U %x-%v %%'), extract(YEAR_MONTH FROM seen), date(seen), hour(seen)",
    "born + INTERVAL 1 MONTH, date_sub(born, INTERVAL 1 YEAR), adddate(born, 3), born - INTERVAL 1 HOUR",
    "date_add('2024-01-31', INTERVAL id MONTH), timestampadd(WEEK, id, seen), datediff(seen, born), to_days(born)",
    "convert_tz(seen, '+00:00', '+9:30'), convert_tz(seen, '-05:00', 'Nowhere/Town'), convert_tz('1960-01-01', '+00:00', '+02:00')",
    "timestampdiff(YEAR, born, seen), timestampdiff(MONTH, seen, born), timestampdiff(HOUR, born, seen)",
    "time_to_sec(shift), shift > '9:00', minute(shift), timediff(shift, '01:00:00'), sec_to_time(id * 1000), time(seen)",
    "str_to_date('31/01/24', '%d/%m/%y'), str_to_date('May 5 2024 3:07 PM', '%M %e %Y %l:%i %p'), year('201208'), date(name)",
    "details, details -> '$.b', details ->> '$.a', details -> '$.a' = 5, details ->> '$.a' = 'X', json_extract(details, '$.b[1]')",
    "rank() OVER (ORDER BY name), count(*) OVER (PARTITION BY name), lag(pay, 1, 0) OVER (ORDER BY id)",
    "sum(pay) OVER (ORDER BY id ROWS 1 PRECEDING), max(code) OVER (PARTITION BY team), ntile(2) OVER (ORDER BY id)",
    "pay > ALL (SELECT pay FROM people WHERE id < 3), pay < ANY (SELECT pay FROM people), id = ALL (SELECT 1 FROM teams)",
    "(id, name) IN ((1, 'jose'), (2, 'x')), (team, id) > (1, 1), (SELECT title FROM teams t WHERE t.team = people.team)",
  ),
];

/** MySQL rejects each of these with its default settings, although SQLite would run a translation. */
export const INVALID_QUERIES = [
  "SELECT name, count(*) FROM people GROUP BY team",
  "SELECT name, max(pay) FROM people",
  "SELECT DISTINCT name FROM people ORDER BY pay",
  "SELECT team FROM people GROUP BY team HAVING pay > 1",
  "SELECT id * 2 AS twice FROM people WHERE twice > 2",
  "SELECT id FROM people WHERE team IN (SELECT team FROM teams LIMIT 1)",
  "SELECT * FROM (SELECT id, id FROM people) d",
  "SELECT id IN (1, 2) / 2 FROM people",
  "SELECT id AS rank FROM people",
  "SELECT id FROM people ORDER BY pay NULLS LAST",
  "SELECT id FROM people WHERE born > '2020'",
  "SELECT id FROM people WHERE id IS DISTINCT FROM team",
  "SELECT cast(id AS INTEGER) FROM people",
  "SELECT strftime('%Y', born) FROM people",
  "SELECT count(*) FILTER (WHERE id > 1) FROM people",
];
