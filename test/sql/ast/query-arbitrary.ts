import * as fc from "fast-check";

const chooseFrom = (...texts: string[]) => fc.constantFrom(...texts);
const concatParts = (...parts: (fc.Arbitrary<string> | string)[]) =>
  fc
    .tuple(...parts.map((part) => (typeof part === "string" ? fc.constant(part) : part)))
    .map((texts) => texts.join(""));
const makeOptional = (part: fc.Arbitrary<string>) => fc.oneof(fc.constant(""), part);

const separator = chooseFrom(" ", "  ", "\n  ", " /* ( ' */ ", " -- ) ;\n");
const numericExpression = chooseFrom(
  "o.total",
  "(o.total)",
  "total / 2",
  "( o.total + c.id ) * 2",
  "CAST(total AS REAL) / 3",
  "-c.id",
);
const textExpression = chooseFrom("c.name", "city", '"email"', "lower ( city )", "c . name || ' é😀 ' || city");

const { condition } = fc.letrec<{ condition: string }>((tie) => ({
  condition: fc.oneof(
    { maxDepth: 2 },
    concatParts(
      numericExpression,
      chooseFrom(" > ", "<=", " = ", " != "),
      chooseFrom("20", "(5)", "-1", "(SELECT max(price) FROM products)"),
    ),
    concatParts(
      textExpression,
      chooseFrom(" = 'leeds'", " like '%a%'", " in ('York' , 'it''s; --')", " is not null", " <> 'Bath'"),
    ),
    concatParts(numericExpression, " between 10 and 50"),
    concatParts("c.id ", chooseFrom("in", "not in"), " ( select referred_id from referrals )"),
    fc.constant("not exists (select * from referrals r where r.referrer_id = c.id)"),
    concatParts("(", tie("condition"), ")"),
    concatParts(tie("condition"), separator, chooseFrom("and", "OR"), separator, tie("condition")),
  ),
}));

const fromClause = concatParts(
  separator,
  chooseFrom(
    "from customers c join orders o on o.customer_id = c.id",
    "FROM orders AS o LEFT OUTER JOIN customers AS c ON (o.customer_id = c.id)",
    "from (select * from customers) c , orders o",
  ),
  makeOptional(concatParts(separator, "where ", condition)),
);
const limitClause = makeOptional(chooseFrom(" limit 1", " LIMIT 3 OFFSET 1"));
const rowQuery = concatParts(
  chooseFrom("select ", "SELECT DISTINCT "),
  textExpression,
  makeOptional(concatParts(", ", numericExpression, chooseFrom("", " as amount"))),
  fromClause,
);
const groupedQuery = concatParts(
  "select city, ",
  chooseFrom("count ( * )", "sum(total)", "count(distinct c.id)", "round(avg(total))"),
  " as n",
  fromClause,
  separator,
  chooseFrom("group by city", "GROUP BY 1", "group by c.id"),
  makeOptional(chooseFrom(" having count(*) > 1", " having (n >= 2 or max(total) < 9)")),
);

/** Valid queries on the shop database, with irregular case, whitespace, comments and parentheses. */
export const queryArbitrary = concatParts(
  makeOptional(fc.constant("with unused as (select 1) ")),
  fc.oneof(
    concatParts(
      rowQuery,
      makeOptional(
        concatParts(" order by ", numericExpression, chooseFrom("", " desc", " desc nulls last"), limitClause),
      ),
    ),
    concatParts(
      groupedQuery,
      makeOptional(concatParts(" order by ", chooseFrom("n desc", "2", "count(*), city"), limitClause)),
    ),
    concatParts(
      "select c.name",
      fromClause,
      chooseFrom(" union ", " except ", "\nINTERSECT\n"),
      "select c.name",
      fromClause,
    ),
  ),
  chooseFrom("", ";", " ;; -- done"),
);
