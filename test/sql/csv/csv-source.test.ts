import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isDataValueCell } from "../../../src/csv/cell-patterns.js";
import { readCsv } from "../../../src/csv/reader.js";
import { parseDateCell, parseNumberCell } from "../../../src/domains/sql/csv/cell-parsers.js";
import type { ReadAsSettings } from "../../../src/domains/sql/csv/csv-settings.js";
import { getStoredOrigin } from "../../../src/domains/sql/csv/stored-origin.js";
import { openSourceDatabase } from "../../../src/domains/sql/dialects/sqlite/connector/connection.js";
import { formatDate } from "../../../src/domains/sql/types/date-formats.js";
import { loadDefinition, withTemporaryFiles } from "../catalog/fixtures.js";

function loadCsvRows(content: string | Uint8Array, readAs: ReadAsSettings = {}) {
  return withTemporaryFiles({ "t.csv": content }, async (path) =>
    (await openSourceDatabase({ format: "csv", path, readAs })).prepare("SELECT * FROM t").all(),
  );
}

/** Returns the refusal of `content`, after checking that it quotes no cell. */
async function getRefusal(content: string | Uint8Array) {
  const errorMessage = await loadCsvRows(content).then(() => "not refused", String);
  expect(errorMessage).not.toMatch(/hush/i);
  return errorMessage;
}

/** Returns each `--read-as` option that `errorMessage` suggests. */
function getSuggestedSettings(errorMessage: string) {
  return [...errorMessage.matchAll(/--read-as "(.+?)=([\w-]+)"/g)].map(
    ([, key, value]) => ({ [key]: value }) as ReadAsSettings,
  );
}

function readWithFirstRowAsHeader(text: string) {
  return readCsv(Buffer.from(text), "t.csv", { find: (rows) => rows[0], advice: "" }, () => {});
}

const CLEAN_CSV = "id,zip,total,placed,paid\n1,01234,1234.5,2024-03-15,true\n2,90210,-7,2024-04-02,false\n";
const EXPECTED_ROWS = [
  { id: 1, zip: "01234", total: 1234.5, placed: "2024-03-15", paid: 1 },
  { id: 2, zip: "90210", total: -7, placed: "2024-04-02", paid: 0 },
];

it("finds in linear time that a long run of digits before a letter is no value", () => {
  expect(isDataValueCell(`${"200.50,".repeat(300_000)}x`)).toBe(false);
});

describe("a CSV source", () => {
  it.each(
    Object.entries({
      clean: CLEAN_CSV,
      "Windows, with a byte-order mark": `\uFEFF${CLEAN_CSV.replaceAll("\n", "\r\n")}`,
      tabs: CLEAN_CSV.replaceAll(",", "\t"),
      "a title and empty rows": `Orders, March,,,\n\n${CLEAN_CSV.replace("\n2", "\n,,,,\n2")}\n\n`,
      "a ruled line": CLEAN_CSV.replace("\n", "\n--,---,-----,,\n"),
      "two exports joined": CLEAN_CSV.replace("\n2", "\nid,zip,total,placed,paid\n2"),
      "psql's output": `${CLEAN_CSV.replaceAll(",", " | ").replace("\n", "\n---+---+---+---+---\n")}(2 rows)\n`,
      "an end-of-file mark": `${CLEAN_CSV}\u001a`,
      "a total in a currency": `${CLEAN_CSV}Total,,1227.5 EUR,,\n`,
      "a total under the header": CLEAN_CSV.replace("\n", "\nTotal,,1227.5,,\n"),
      "a total labeled after the last column": CLEAN_CSV.replace("\n", "\n,,1200,,,Grand total\n"),
      comments: `# ------\n# Orders, by day\n#  \n# Start date: 20240301\n${CLEAN_CSV}`,
      "spreadsheet wrappers": CLEAN_CSV.replace("01234", '="01234"').replace("-7", "'-7"),
      "dates with a final dot": CLEAN_CSV.replace("2024-03-15", "2024.03.15.").replace("2024-04-02", "2024. 4. 2."),
      "a total": `${CLEAN_CSV}Total,,1227.5,,\n`,
      "trailing separators and spaces": CLEAN_CSV.replaceAll("\n", ",\n").replaceAll(",", ", "),
      German: "sep=;\nid;zip;total;placed;paid\n1;01234;1.234,50;15.03.2024;TRUE\n2;90210;7,00-;02.04.2024;FALSE",
      American: 'id,zip,total,placed,paid\n1,01234,"$1,234.50",3/15/2024,True\n2,90210,($7.00),4/2/2024,False',
    }),
  )("yields the same rows for the variation: %s", async (_, content) =>
    expect(await loadCsvRows(content)).toEqual(EXPECTED_ROWS),
  );

  it.each([
    "region,amount\nEast,10\nEast,20\nEast Total,30\nWest,5\nWest Total,5\nGrand Total,35",
    "region,amount\nEast,10\nEast,20\nTotal for East,30\nWest,5\nTotal West,5\nUS Total,35",
    "region;amount\nEast;10,0\nEast;20,0\nTotal;30,0\nWest;5,0\nTotal;5,0\nTotal;35,0",
  ])("skips the subtotal row of each group in %j", async (content) =>
    expect((await loadCsvRows(content)).map(Object.values)).toEqual([
      ["East", 10],
      ["East", 20],
      ["West", 5],
    ]),
  );

  it.each([
    "item,price,qty\nFoam,3.25,1\nFoam Max,4.75,1\nBrite Total,4.50,2\nMint,2.1,2",
    "title,year\nAlien,1979\nHeat,1995\nTotal Recall,1990\nUp,2009",
    "company,country,revenue\nShell,GBR,300\nEni,ITA,90\nTotal,FRA,250\nOMV,AUT,40",
    "name,city,phone\nAl,York,555\nBo,,\n-,-,-\nCy,Hull",
  ])("keeps every row of %j", async (content) => expect(await loadCsvRows(content)).toHaveLength(4));

  it.each([
    ["company,revenue\nhush,410\nEni,120\nTotal,270", 4],
    ["company,rank\nhush,1\nEni,2\nTotal,3", 4],
    ["company,revenue\nTotal,270\nhush,410\nEni,120", 2],
    ["region,qty,price\nhush,10,4\nWest,20,6\nAll total,30,5", 4],
    ["region,qty\nhush,10\nWest,20\n,30", 4],
    ["city,gender,count\nhush,F,10\nhush,M,20\nhush,Total,30", 4],
    ["date,memo,amount\n2024-01-15,Card,5\n,hush\n2024-01-16,Fee,1", 3],
    ["date,memo,amount\n2024-01-15,Card,5\n,hush,\n2024-01-16,Fee,1", 3],
    ["ref,memo,amount\nA1,Card,5\n,hush,\nA2,Fee,1", 3],
    ["name,city,status\nAl,York,new\nBo,Hull,old\nSource: hush,,", 4],
  ])("refuses the row that fits two readings in %j, and both suggested settings work", async (content, line) => {
    const errorMessage = await getRefusal(content);
    expect(errorMessage).toContain(`line ${line}: the row may be data`);
    const tables = await Promise.all(getSuggestedSettings(errorMessage).map((readAs) => loadCsvRows(content, readAs)));
    expect(tables.map((rows) => rows.length)).toEqual([3, 2]);
  });

  it("applies one setting to all totals", async () => {
    const content = "region,amount\nEast,10\nEast Total,10\nWest,5\nWest,6\nWest Total,11\nGrand Total,21";
    expect(await loadCsvRows(content, { "t:totals": "skip" })).toHaveLength(3);
    expect(await loadCsvRows(content, { "t:totals": "data" })).toHaveLength(6);
    await expect(loadCsvRows("amount\n1", { "u:totals": "skip" })).rejects.toThrow(/no line "u:totals"/);
  });

  it.each([
    ["ref", ["4417", "3E7", "12"], /line 3.*codes or numbers/],
    ["part", ["2.1", "2.10", "2.2"], /line 3.*codes or numbers/],
    ["part", ["1.9", "1.10", "1.11"], /line 3.*codes or numbers/],
    ["version", ["3.8", "3.10", "3.11"], /line 3.*codes or numbers/],
    ["rate", ["5%", "0.3", "10%"], /line 3.*mixes units/],
    ["fee", ["USD 1", "GBP 2", "USD 3"], /line 3.*mixes units/],
    ["load", ["120", "75*", "<5", "9 [1]"], /line 3.*holds numbers/],
    ["load", ["75*", "80*"], /line 2.*holds numbers/],
    ["load", ["1", "hush"], /line 3.*holds numbers/],
    ["created", ["45366", "45367"], /line 2.*spreadsheet's dates/],
  ])("refuses the column %s of %j, and each suggested setting works", async (name, cells, expectedError) => {
    const content = `id,${name}\n${cells.map((cell, index) => `${index},${cell}`).join("\n")}`;
    const errorMessage = await getRefusal(content);
    expect(errorMessage).toMatch(expectedError);
    const settings = getSuggestedSettings(errorMessage);
    expect(settings).not.toEqual([]);
    for (const readAs of settings) expect(await loadCsvRows(content, readAs)).toHaveLength(cells.length);
    expect(await loadCsvRows(content, { [`t.${name}`]: "text" })).toEqual(
      cells.map((cell, id) => ({ id, [name]: cell })),
    );
  });

  it("parses a two-digit birth year as past, and rejects other two-digit years with an ambiguous century", async () => {
    expect(await loadCsvRows("born,seen\n15/03/55,15/03/24\n16/04/05,16/04/99")).toEqual([
      { born: "1955-03-15", seen: "2024-03-15" },
      { born: "2005-04-16", seen: "1999-04-16" },
    ]);
    await expect(loadCsvRows("hired\n15/03/99\n15/03/68")).rejects.toThrow(/line 3.*either century.*four digits/);
    expect(await loadCsvRows("due\n15/03/2068")).toEqual([{ due: "2068-03-15" }]);
  });

  it("parses amounts with a currency code, exponents and percentages", async () => {
    expect(await loadCsvRows("price;mass;rate\n12,50 EUR;1e-05;5%\n-2,25 EUR;1,5E+3;0")).toEqual([
      { price: 12.5, mass: 0.00001, rate: 5 },
      { price: -2.25, mass: 1500, rate: 0 },
    ]);
  });

  it.each(["15th September 2024", "Sun, 15 Sep 2024", "Sept. 15, 2024", "Sunday, September 15th, 2024"])(
    "parses the date %s",
    async (date) => expect(await loadCsvRows(`day\n"${date}"`)).toEqual([{ day: "2024-09-15" }]),
  );

  it("reads the marks that exports write for NULL, and keeps those that can be words", async () => {
    const content = "city,price\nNULL, $ -  \n\\N,R$ 5\nNA,R$ 6";
    expect((await loadCsvRows(content)).map(Object.values)).toEqual([
      [null, null],
      [null, 5],
      ["NA", 6],
    ]);
    expect((await loadCsvRows(content, { "t.city": "text" }))[0]).toMatchObject({ city: "NULL" });
  });

  it("reads dates with Chinese, Japanese or Korean units", async () => {
    expect(await loadCsvRows("date\n2024年3月1日\n2024년 4월 15일")).toEqual([
      { date: "2024-03-01" },
      { date: "2024-04-15" },
    ]);
  });

  it("keeps a row named Average that is no mean, and reads local currencies and times after 'at'", async () => {
    const content = 'name,price,date\nGood,15 zł,"March 1, 2024 at 9:00 AM"\nPoor,\u200e-25 zł,\nAverage,30 zł,';
    expect((await loadCsvRows(content)).map(Object.values)).toEqual([
      ["Good", 15, "2024-03-01 09:00:00"],
      ["Poor", -25, null],
      ["Average", 30, null],
    ]);
  });

  it("keeps leading zeros that first appear late in the file", async () => {
    const rows = await loadCsvRows(`ref\n${"12\n".repeat(15_000)}007\n`);
    expect([rows[0], rows.at(-1)]).toEqual([{ ref: "12" }, { ref: "007" }]);
  });

  it("rejects ambiguous dates and numbers, unless a setting or another column determines the format", async () => {
    await expect(loadCsvRows("name,placed\nx,01/02/2024")).rejects.toThrow(/line 2.*t.placed=day-first/);
    await expect(loadCsvRows("a;total\nx;1.234")).rejects.toThrow(/t.total=decimal-comma/);
    expect(await loadCsvRows("placed\n01/02/2024", { "T.Placed": "day-first" })).toEqual([{ placed: "2024-02-01" }]);
    expect(await loadCsvRows("a,b\n01/02/2024,1/30/2024")).toEqual([{ a: "2024-01-02", b: "2024-01-30" }]);
    expect(await loadCsvRows("placed\n45366", { "t.placed": "date-serial" })).toEqual([{ placed: "2024-03-15" }]);
  });

  it.each([
    ["name,total\nw,1\nx,2\ny,hush 3\nz,4", /line 4.*holds numbers/],
    ["name,amount\nhush,10.00 CR\nx,4.00 DR", /line 2.*holds numbers/],
    ["name,weight\nhush,10 kg\nx,9 kg", /line 2.*holds numbers/],
    ["name,amount\nhush,15\nx,25\nAll regions,40", /line 4.*a total/],
    ["name,amount\nhush,15\nx,25\nAverage,20", /line 4.*a total/],
    ["name,b\nw,x\nw,x\nw,x\nw,x\ny,z,hush", /line 6.*more cells/],
    ['name,b\nx,"hush', /never closed/],
    ["1,hush,5\n2,other,6", /which line holds the column names/],
    [Buffer.from("name,b\nhush,\xe9", "latin1"), /not UTF-8/],
  ])("rejects %j without quoting a cell", async (content, expectedError) => {
    expect(await getRefusal(content)).toMatch(expectedError);
  });

  it("infers keys across the files of a directory", async () => {
    const files = {
      "customers.csv": "name,id\nAda,7\nBo,8",
      "orders.csv": "order_id,customer_id,total\n1,7,n/a\n2,7,5",
      "readme.txt": "not a table",
    };
    const { tables, remarks } = await withTemporaryFiles(files, loadDefinition);
    expect(tables.map(({ primaryKey }) => primaryKey)).toEqual([["id"], ["order_id"]]);
    expect(tables[1]?.rules).toContainEqual({
      kind: "reference",
      columns: ["customer_id"],
      parent: "customers",
      parentColumns: ["id"],
    });
    expect(remarks).toEqual([expect.stringMatching(/orders.total.*blank/)]);
  });
});

describe("the header of a CSV source", () => {
  it.each([
    ["Sales by city, March\n\ncity,manager\nYork,Al\nBath,Bo", "city,manager"],
    ["Sales report, Q1 2024\nname,amount\nAl,1\nBo,2", "name,amount"],
    ["Planet,2020,2021,2022\nMars,5,7,9", "2020,2021,2022,Planet"],
    ["Region,2020,2021\nEast,5,7", "2020,2021,Region"],
    ["Fruit,Price\nPear,5", "Fruit,Price"],
    ["Planet,Mass,Radius,Moons\nMars,5,7,2", "Planet,Mass,Radius,Moons"],
    ["Harbor,Rain (mm),Gusts\nHull,5,7", "Harbor,Rain (mm),Gusts"],
    ["Widget,Jan,Feb\nBolt,5,7", "Widget,Jan,Feb"],
    ["#,Player,Goals\n1,Al,7", "#,Player,Goals"],
    ["Account,hush\n\nname\nAl\nBo", "name"],
    ["Account:,hush\npatient\nAl\nBo", "patient"],
    ["Customer list\n\nname\nAl\nBo", "name"],
    ["Kunden\nKunde;Betrag\nAl;1\nBo;2", "Kunde,Betrag"],
    ["Patient: hush, born 1970\n\ntest,status\nflu,yes\ngout,no", "test,status"],
    ["Account,hush\nIBAN,GB29\n\npayee,amount\nClinic,1\nShop,2", "payee,amount"],
    ["Account,hush,,\nid,name,notes,city\n1,Al,,\n2,Bo,,\n3,Cy,,\n4,Di,,", "id,name,notes,city"],
    ["Customer,,Order,\nname,city,qty,total\nAl,York,1,2\nBo,Bath,3,4", "name,city,qty,total"],
    ["Account number,hush\n\npayee,amount\nClinic,1\nShop,2", "payee,amount"],
    ["name\nSmith, John\nDoe, Jane\nRoe, Al", "name"],
    ["name\n\nAl\nBo", "name"],
    ["name,city\n\nAl,York\nBo,Bath", "name,city"],
    ["Name,Ort\r\r\nAl,York\r\r\nBo,Bath\r\r\n", "Name,Ort"],
    ["kunde,ort,land\nAl,York,UK\n\nBo,Bath,UK\nCy,Hull,UK", "kunde,ort,land"],
    ["name,type\nid,number\ncity,text", "name,type"],
  ])("is detected in %j", async (content, expectedHeader) => {
    expect(Object.keys((await loadCsvRows(content))[0] as object).join()).toBe(expectedHeader);
  });

  it.each([
    "patient,diagnosis\nhush,flu, mild\nBo,asthma, mild\nCy,gout\nDi,flu",
    "patient,diagnosis\n\nhush,flu, mild\nBo,asthma, mild",
    "name,address\nhush,Elm Street, Leeds\nBo,Oak Road, York",
    "hush,flu\nBo,gout\nCy,flu",
    "Employee,Bonus,Rating\n\nhush,TBD,open\nBo Li,100,4\nCy Fox,200,5",
    "Patient,Height,Weight\nBo,180,80\n\nhush,refused,unsure\nCy,170,70",
    "Kunde,,\nhush,offen,offen\nBo,1,2\nCy,3,4",
    "patient\nhush,Al\nDoe,Jane\nRoe,Bo",
    "Report on hush\npatient\n1\n2",
    "name,,\nhush,a,b\nBo,c,d",
    "Account,hush\npayee,amount\nClinic,1\nShop,2",
    "patient,diagnosis\n\nhush,flu\nBo,gout",
    "Hush Lee,020-7946-0001\nBo Li,020-7946-0002",
    "Hush Lee,Leeds,Nurse\nBo Li,York,Cook",
    "Hush Lee,Declined\nBo Li,500\nCy Fox,700",
    "Hush,INV-001,2024-01-05\nBo,INV-002,2024-01-06",
    "Hush,1985,2001\nBo,1990,2011",
    "Hush,15 March 2024\nBo,2 April 2024",
    "Hush,12 Elm St\nBo,4 Old Oak Road",
    "Hush,a@example.com\nBo,b@example.com",
    "Hush Price,Kansas City\nBo Li,Rome",
    "Hush,Apt B\nBo,Flat 4",
    "Hush,Manager\nBo,Cook",
    "Hush,Declined\nBo,500\nCy,700",
    "Hush,Country\nBo,Rock\nCy,Jazz",
    "Hush,Year\nBo,Week\nCy,Quarter",
    "Hush,Wrong number\nBo,Answered\nCy,Busy",
    "Hush,Invalid date\nBo,Late",
    "Hush,Declined,Refused\nBo,500,3\nCy,700,4",
    "Hush Lee,tall,heavy\nBo,180,80",
    "Hush,Absent,Excused,Withdrawn\nBo,5,3,9",
    "Hush,Manager,Country\nBo,Cook,Rock",
    "Hush,Ill,Away,Late\nBo,5,3,9",
    "Hush,Manager,Sales,Member\nBo,Cook,Kitchen,Guest",
    "Hush,tall,heavy,no_show,Away (ill)\nBo,180,80,1,2",
    "Hush,2020,2021\nBo,5,7",
    "Hush,Wrong number\nBo,5550101",
    "Hush,Boise ID\nBo,Salem",
    "Hush,No ID\nBo,4711",
    "Hush,\nBo,5",
    "Hush\nBo\nCy",
  ])("is never taken from the data in %j", async (content) => {
    expect(await getRefusal(content)).toMatch(
      /which line holds the column names|more cells than the header|"Bonus" holds numbers/,
    );
  });

  it("can be set, or declared absent", async () => {
    const content = "Kunde,Ort\nAl,York";
    expect(await getRefusal(content)).toMatch(/line 1.*t:LINE=header.*t:LINE=data/);
    expect(await loadCsvRows(content, { "t:1": "header" })).toEqual([{ Kunde: "Al", Ort: "York" }]);
    expect(await loadCsvRows("Al,York", { "t:1": "data" })).toEqual([{ "column 1": "Al", "column 2": "York" }]);
    expect(await loadCsvRows("Al", { "t:1": "data" })).toEqual([{ "column 1": "Al" }]);
  });
});

describe("a stored CSV source", () => {
  const ORIGINAL_CSV = "id,amount,placed,ref\n1,$5,15/03/2024,x1\n2,$90,02/04/2024,x2\n";

  function rereadAfterChange(content: string, isFromFirstRelease = false) {
    return withTemporaryFiles({ "t.csv": ORIGINAL_CSV }, async (directory) => {
      const definition = await loadDefinition(directory);
      if (isFromFirstRelease) definition.origin = { format: "csv", path: directory };
      writeFileSync(join(directory, "t.csv"), content);
      writeFileSync(join(directory, "unrelated.csv"), "1,2");
      return (await openSourceDatabase(getStoredOrigin(definition))).prepare("SELECT * FROM t").all();
    });
  }

  it("keeps its columns, types and formats", async () => {
    expect(await rereadAfterChange("ref,extra,placed,amount,id\n7,a,02/04/2024,$8,3")).toEqual([
      { id: 3, amount: 8, placed: "2024-04-02", ref: "7" },
    ]);
  });

  it.each([
    [`${ORIGINAL_CSV}3,€8,03/04/2024,x3`, /line 4.*"amount" mixes units/],
    [ORIGINAL_CSV.replaceAll("$", "£"), /line 2.*"amount" mixes units/],
    [ORIGINAL_CSV.replace("$90", "$90.50"), /line 3.*"amount" is now REAL/],
    [ORIGINAL_CSV.replace("15/03", "03/15"), /line 2.*"placed" holds dates/],
    [ORIGINAL_CSV.replace("\n2,", "\n002,"), /line 3.*"id" may hold codes/],
    [ORIGINAL_CSV.replace("amount", "cost"), /no longer has the column "amount"/],
    [ORIGINAL_CSV.replace(/.*\n/, ""), /header has changed/],
  ])("is refused after changing to %j", async (content, expectedError) => {
    await expect(rereadAfterChange(content)).rejects.toThrow(expectedError);
  });

  it("keeps its types if version 0.1.0 stored it", async () => {
    const content = ORIGINAL_CSV.replace(/\$\d+/g, "free");
    await expect(rereadAfterChange(content, true)).rejects.toThrow(/"amount" holds numbers.*was INTEGER/);
  });
});

describe("CSV parsing", () => {
  it("does not parse a course code as an amount", async () => {
    expect(await loadCsvRows("course,seats\nCAD101,20\nCAD102,30")).toMatchObject([{ course: "CAD101" }, {}]);
  });

  it("round-trips arbitrary cells and reports their line numbers", async () => {
    const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\né') }).map((text) => `x${text}x`);
    const table = fc.array(fc.tuple(cell, cell, cell), { maxLength: 6 });
    const property = fc.property(table, fc.constantFrom(",", ";", "\t", "|"), (rows, delimiter) => {
      const parsed = readWithFirstRowAsHeader(stringify([["a", "b", "c"], ...rows], { delimiter }));
      expect(parsed.rows.map(({ cells }) => cells)).toEqual(rows);
      expect(parsed.rows[1]?.line).toBe(rows[1] && 2 + (rows[0] ?? []).join().split("\n").length);
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("keeps commas in a single-column file", () => {
    const { rows } = readWithFirstRowAsHeader("question\nWho, if anyone, paid?\nHow many?\nWhich shop?");
    expect(rows[0]?.cells).toEqual(["Who, if anyone, paid?"]);
  });

  it("parses locale-formatted numbers", async () => {
    const locale = fc.constantFrom(
      ["en-US", "."],
      ["en-IN", "."],
      ["de-CH", "."],
      ["de-DE", ","],
      ["fr-FR", ","],
      ["sv-SE", ","],
    );
    const property = fc.property(fc.integer(), locale, (cents, [name, decimalMark]) => {
      expect(parseNumberCell((cents / 100).toLocaleString(name), decimalMark as "." | ",")).toBe(cents / 100);
    });
    await fc.assert(property, { seed: 1 });
  });

  it("parses common date formats", async () => {
    const date = fc.date({ min: new Date("1970-01-01"), max: new Date("2060-01-01"), noInvalidDate: true });
    const format = fc.constantFrom("D/M/YYYY H:mm", "DD.MM.YYYY HH:mm", "MMM D, YYYY h:mm A", "DD-MMM-YY hh:mma");
    const property = fc.property(date, format, (timestamp, dateFormat) => {
      expect(parseDateCell(formatDate(timestamp, dateFormat), "day")).toBe(
        formatDate(timestamp, "YYYY-MM-DD HH:mm:00"),
      );
    });
    await fc.assert(property, { seed: 1 });
  });
});
