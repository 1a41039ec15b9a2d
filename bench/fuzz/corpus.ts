// Valid inputs for the fuzzer to mutate. Together they use each dialect's own syntax.

export const CSV_FILES = [
  'id,name,price,ordered_on\r\n1,"Lee, Ann","$1,200.50",2024-03-05\r\n2,Bo,7.5,2024-03-17\r\n',
  "Sales report\n\nRegion;Day;Amount;Share\nEast;31.01.2024;1.200,50;12%\nWest;02.02.2024;(3,00);8%\nTotal;;1.197,50;\n",
  'sep=\t\ncode\tactive\tseen\n="007"\tyes\t3/14/24 1:05 PM\n012\tno\tN/A\n',
];

export const POSTGRES_DUMP = `\\connect shop
CREATE FUNCTION f() RETURNS int AS $body$ SELECT 1; $body$ LANGUAGE sql; -- a comment
CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; END;
CREATE TABLE "a;b" (note text DEFAULT E'it\\'s' /* nested /* comment */ */);
COPY "a;b" (note) FROM stdin;
one\t\\N
\\.
INSERT INTO "a;b" VALUES ('x'';');
`;

/** The scripts that the project's own parsers read. Each creates the tables `users` and `orders`. */
export const SCRIPTS_BY_DIALECT = {
  mysql: `/*!40101 SET NAMES utf8mb4 */; # a comment
CREATE TABLE \`users\` (id INT UNSIGNED NOT NULL AUTO_INCREMENT, name VARCHAR(20) COLLATE utf8mb4_bin DEFAULT 'a' COMMENT 'Name',
  size ENUM('s', 'm'), tags JSON, flags BIT(2), photo BLOB, PRIMARY KEY (id), UNIQUE KEY name (name(5))) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
CREATE TABLE orders (id INT PRIMARY KEY, user_id INT, total DECIMAL(8, 2) CHECK (total >= 0), placed_at DATETIME DEFAULT CURRENT_TIMESTAMP,
  tax DECIMAL(8, 2) AS (total * 0.2) STORED);
ALTER TABLE orders ADD CONSTRAINT fk FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE, ADD COLUMN old TEXT AFTER id;
ALTER TABLE orders CHANGE old note TEXT, MODIFY user_id INT NOT NULL; CREATE UNIQUE INDEX day ON orders (placed_at);
DELIMITER ;;
CREATE TRIGGER t BEFORE INSERT ON orders FOR EACH ROW BEGIN SET NEW.total = 1; END ;;
DELIMITER ;
CREATE ALGORITHM=MERGE VIEW totals (user_id, total) AS SELECT user_id, sum(total) FROM orders GROUP BY user_id;
INSERT INTO users VALUES (1,'it\\'s;','s','[1]',b'01',0xFF),(2,"b",NULL,NULL,NULL,_binary 'x');
INSERT IGNORE INTO orders (id, user_id, total, placed_at) VALUES (1, 1, +2.5, NOW()), (2, 2, DEFAULT, '2024-03-05 10:00:00');`,
  snowflake: `USE DATABASE shop; CREATE OR REPLACE SCHEMA public; // a comment
CREATE OR REPLACE TRANSIENT TABLE users CLUSTER BY (id) (id NUMBER(38,0) NOT NULL AUTOINCREMENT START 1 INCREMENT 1,
  name VARCHAR(20) COMMENT 'Name', tags VARIANT, CONSTRAINT pk PRIMARY KEY (id) RELY) COMMENT = 'Users';
CREATE TABLE shop.public.orders (id INT UNIQUE, user_id INT, total NUMBER(8, 2) DEFAULT 0, placed_at TIMESTAMP_NTZ(9));
ALTER TABLE orders ADD FOREIGN KEY (user_id) REFERENCES users (id);
CREATE SECURE VIEW totals (user_id COMMENT 'User', total) AS SELECT user_id, sum(total) FROM orders GROUP BY ALL;
CREATE FUNCTION f() RETURNS INT AS $$ 1; $$;
INSERT INTO users (id, name) VALUES (1, 'it\\'s;'), (2, NULL);`,
  bigquery: `CREATE TABLE users (id INT64 NOT NULL, name STRING(20) OPTIONS (description = "Name"),
  tags ARRAY<STRUCT<key STRING, value STRUCT<n INT64>>>, PRIMARY KEY (id) NOT ENFORCED) OPTIONS (description = '''Users;'''); # a comment
CREATE TABLE IF NOT EXISTS orders (id INT64, user_id INT64 REFERENCES users (id) NOT ENFORCED, total NUMERIC(8, 2) DEFAULT 0,
  placed_at TIMESTAMP) PARTITION BY DATE(placed_at) CLUSTER BY user_id;
CREATE TABLE \`my-project.logs.events_2024\` (id INT64, body JSON);
CREATE VIEW totals AS SELECT user_id, sum(total) AS total FROM orders GROUP BY ALL;
INSERT INTO users (id, name) VALUES (1, r'a\\b;'), (2, NULL);`,
};

const STANDARD_QUERIES = [
  "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i FROM n ORDER BY 1 DESC LIMIT 2 OFFSET 1",
  "SELECT id, sum(total) OVER (w ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM orders WINDOW w AS (PARTITION BY user_id ORDER BY id)",
  "SELECT u.*, CASE WHEN o.total NOT BETWEEN -1.5e2 AND 3 THEN 'a' ELSE NULL END FROM users u LEFT JOIN (SELECT * FROM orders) o USING (id)",
  "SELECT count(DISTINCT name) FROM users u WHERE EXISTS (SELECT 1 FROM orders WHERE user_id = u.id) AND name NOT LIKE 'a%' HAVING count(*) IN (1, 2)",
];

export const QUERIES_BY_DIALECT: Record<string, string[]> = Object.fromEntries(
  Object.entries({
    sqlite: [
      "SELECT [id], tags ->> '$.a', group_concat(name, ',' ORDER BY id) FILTER (WHERE name GLOB 'a*' COLLATE nocase), x'00' FROM users",
    ],
    postgres: [
      "SELECT DISTINCT ON (id) placed_at AT TIME ZONE 'UTC' + INTERVAL '1 day', (ARRAY[1, 2])[1]::text, $$a$$ FROM orders, LATERAL generate_series(1, 2) g (n) ORDER BY id FETCH FIRST 1 ROW WITH TIES",
    ],
    duckdb: [
      "SELECT * EXCLUDE (total), [1, 2][1:2], {'a': 1}.a, TRY_CAST(id AS DECIMAL(4, 1)[]), id // 2 FROM orders QUALIFY row_number() OVER (ORDER BY id NULLS LAST) = 1",
      "SELECT date_trunc('month', placed_at + INTERVAL 1 DAY), count(*) FILTER (WHERE total::int > 1) FROM orders GROUP BY ALL ORDER BY ALL",
      "SELECT EXTRACT(year FROM DATE '2024-01-01'), substring(name FROM 1 FOR 2), trim(BOTH 'x' FROM name) ILIKE 'a' FROM users, unnest([1]) t (n) GROUP BY GROUPING SETS ((name), ())",
    ],
    mysql: [
      "SELECT GROUP_CONCAT(DISTINCT `name` ORDER BY id DESC SEPARATOR \"; \"), id DIV 2, tags->>'$.a', 'a', 0x1F FROM users USE INDEX (name) GROUP BY id WITH ROLLUP LIMIT 1, 2",
      "SELECT DATE_FORMAT(DATE_ADD(placed_at, INTERVAL 1 DAY), '%Y-%m'), TIMESTAMPDIFF(MONTH, placed_at, NOW()), CAST(total AS SIGNED), CONVERT(id, CHAR(3)) FROM orders WHERE total <=> 1 XOR !id",
      "SELECT IF(name REGEXP '^a' && name LIKE BINARY 'a' ESCAPE '|', TRIM(LEADING 'a' FROM name), SUBSTRING(name FROM 2)) COLLATE utf8mb4_bin FROM users JOIN orders ON users.id = user_id",
    ],
    snowflake: [
      "SELECT tags:a.b[0]::string, f.value:\"c\", IFF(name ILIKE ANY ('a%', $$b$$), 1, 0) FROM users, LATERAL FLATTEN(input => tags, outer => TRUE) f",
      "SELECT DATEADD(day, -1, placed_at), DATEDIFF('month', placed_at, CURRENT_DATE), TO_CHAR(placed_at, 'YYYY-MM'), lag(total) IGNORE NULLS OVER (ORDER BY id) AS p FROM orders QUALIFY p > 0",
      "SELECT LISTAGG(DISTINCT name, ',') WITHIN GROUP (ORDER BY name), TRY_CAST(name AS NUMBER(4, 1)), DATE_TRUNC(week, '2024-01-01'::date + INTERVAL '1 day') FROM users GROUP BY ALL MINUS SELECT * FROM (VALUES ('a', 1, NULL)) v (a, b, c)",
    ],
    bigquery: [
      "SELECT * EXCEPT (tags), ARRAY(SELECT t.value.n FROM UNNEST(tags) t WITH OFFSET o ORDER BY o), tags[SAFE_OFFSET(0)].key FROM `users` WHERE 1 IN UNNEST([1, 2])",
      "SELECT DATE_TRUNC(DATE(placed_at), WEEK(MONDAY)), TIMESTAMP_ADD(placed_at, INTERVAL 1 HOUR), EXTRACT(DAY FROM placed_at AT TIME ZONE 'UTC'), SAFE_CAST(total AS STRING), FORMAT_DATE('%Y', DATE '2024-01-01') FROM orders QUALIFY rank() OVER (ORDER BY id) = 1",
      'SELECT ARRAY_AGG(id IGNORE NULLS ORDER BY id LIMIT 1)[OFFSET(0)], REGEXP_CONTAINS("""a""", r\'\\d\') FROM `my-project.logs.events_*` WHERE _TABLE_SUFFIX > \'2\' GROUP BY ALL',
    ],
  }).map(([dialectName, queries]) => [dialectName, [...queries, ...STANDARD_QUERIES]]),
);
