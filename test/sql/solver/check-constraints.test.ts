import { expect, it } from "vitest";
import { loadDefinition } from "../catalog/fixtures.js";
import { createCoverageFixture } from "../generation/coverage-fixture.js";

it.each([
  "code IS NULL OR code LIKE '%Trailers%' OR code LIKE '%Notes%'",
  "upper(code) IN ('X', 'Y')",
  "code GLOB '[A-Z][A-Z]-[0-9]*' AND length(code) >= 3",
  "substr(code, 1, 2) = 'ZZ' AND instr(code, '@') > 0",
  "boxes + units = 1000",
  "units > boxes * 50",
  "boxes % 25 = 7 AND abs(units) > 9000",
  "(code = 'closed') = (closed_on IS NOT NULL)",
  "CASE WHEN boxes > 0 THEN units = -1 ELSE code = 'none' END",
  "closed_on IS NOT NULL AND closed_on > date(opened_on, '+900 days')",
  "strftime('%d', opened_on) = '01'",
  "json_valid(code) AND json_type(code) = 'array' AND json_array_length(code) = 3",
  "(closed_on IS NULL AND boxes = 0) OR (closed_on IS NOT NULL AND code = 'done')",
  "json_extract(code, '$.kind') = 'box'",
  "substr(code, 1, 2) IN ('TX', 'CA') AND instr(code, '-') = 3",
  "code NOT GLOB '*[^0-9]*' AND length(code) = 7",
  "trim(code, '01') = '' AND length(code) = 8",
  "ltrim(code, '#') <> code",
  "length(code) - length(replace(code, '.', '')) = 3",
  "date(code) IS code",
  "time(code) IS code",
  "mod(boxes, 25) = 0 AND boxes > 60 AND sign(units) = -1 AND power(units, 2) > 400",
])("generates rows that satisfy CHECK (%s)", async (check) => {
  const prepareTargets = await createCoverageFixture(
    await loadDefinition(`CREATE TABLE lots (id INTEGER PRIMARY KEY, code TEXT NOT NULL, boxes INTEGER NOT NULL,
      units INTEGER NOT NULL, opened_on DATE NOT NULL, closed_on DATE, CHECK (${check}))`),
  );
  const { generator, runQueries } = await prepareTargets(["SELECT count(*) FROM lots WHERE boxes <> 3"]);
  for (let iteration = 0; iteration < 5; iteration++)
    expect((await runQueries(generator.generate(iteration)))?.flat(2)[0]).toBeGreaterThan(0);
});
