import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as discord from "../../adapters/discord/render.js";
import * as slack from "../../adapters/slack/render.js";
import { decodeSlackMessageText } from "../../adapters/slack/text.js";
import type { Card, CardPart, ModalForm } from "../../src/conversation/platform/card.js";
import { hasOpenApi, validateAgainstOpenApi } from "../fakes/discord/openapi.js";
import * as discordReader from "../fakes/discord/parser.js";
import { validateDiscordMessage, validateDiscordModal } from "../fakes/discord/validation.js";
import * as slackReader from "../fakes/slack/parser.js";
import { validateSlackMessage, validateSlackModal } from "../fakes/slack/validation.js";

const PROPERTY_OPTIONS = { seed: 7, numRuns: 400 };
const MARKUP_FRAGMENTS = [
  ...["@everyone", "@here", "<!channel>", "<@123456789012345678>", "<@&1>", "<#1>", "<t:1:R>", "<https://x.test|y>"],
  ...["`", "``", "```", "*", "**", "_", "__", "~~", "||", "\\", "[a](https://x.test)", ":smile:", "&amp;", "<", ">"],
  ...["# ", "-# ", "> ", ">>> ", "- ", "1. ", "a", "b c", " ", "\n", "語", "😀"],
];
const markupArbitrary = fc
  .array(fc.constantFrom(...MARKUP_FRAGMENTS), { minLength: 1, maxLength: 12 })
  .map((fragments) =>
    fragments
      .join("")
      .replace(/\s*\n\s*/g, "\n")
      .trim(),
  )
  .filter(Boolean);

const buildCard = (...parts: CardPart[]): Card => ({ summary: "Summary", parts });
const buildButtonRow = (row: number): CardPart => ({
  kind: "buttons",
  buttons: [1, 2, 3, 4, 5].map((index) => ({ id: `${row}.${index}`, label: "Label" })),
});

describe.each([
  {
    name: "Slack",
    ...slack,
    read: slackReader.parseMessage,
    faults: validateSlackMessage,
    formFaults: validateSlackModal,
  },
  {
    name: "Discord",
    ...discord,
    read: discordReader.parseMessage,
    faults: validateDiscordMessage,
    formFaults: validateDiscordModal,
  },
])("$name", ({ renderCard, renderForm, isWithinLimits, read, faults, formFaults }) => {
  test("displays any text literally in every kind of part, and notifies nobody", async () => {
    await fc.assert(
      fc.property(markupArbitrary, markupArbitrary, (text, otherText) => {
        const parts: CardPart[] = [
          { kind: "heading", text },
          { kind: "text", spans: [text, otherText] },
          { kind: "note", text },
          { kind: "code", title: otherText, text },
        ];
        const content = read(renderCard({ summary: text, parts }));
        expect(content.text.replaceAll("\u200b", "")).toBe([text, text + otherText, text, otherText, text].join("\n"));
        expect(content.codeBlocks).toHaveLength(1);
        expect(content.pings).toEqual([]);
      }),
      PROPERTY_OPTIONS,
    );
  });

  test("leaves a query with quoted identifiers unchanged", () => {
    const text = "SELECT `a b`, x * y FROM \"t\" WHERE n <> 1 AND s LIKE '%\\_%'";
    expect(read(renderCard(buildCard({ kind: "code", text }))).codeBlocks).toEqual([text]);
  });

  test("notifies only the users whom the card pings", () => {
    const spans = [{ user: "111", ping: true }, " and ", { user: "222" }];
    expect(read(renderCard(buildCard({ kind: "text", spans }), new Map([["222", "@Bo"]]))).pings).toEqual(["111"]);
  });

  test("reports a card as within limits only if the platform would accept it", async () => {
    const longTextArbitrary = fc
      .tuple(fc.constantFrom("a", "*", "語", "`", "a\n"), fc.nat(4500))
      .map(([unit, count]) => `a${unit.repeat(count)}`);
    const partArbitrary = fc.oneof(
      fc.record({ kind: fc.constantFrom("heading", "note", "code"), text: longTextArbitrary }),
      longTextArbitrary.map((text) => ({ kind: "text", spans: [text] })),
    );
    const outcomes = new Set<boolean>();
    await fc.assert(
      fc.property(fc.array(partArbitrary, { minLength: 1, maxLength: 6 }), fc.nat(55), (texts, rowCount) => {
        const card = buildCard(
          ...(texts as CardPart[]),
          ...Array.from({ length: rowCount % 2 ? rowCount : rowCount % 8 }, (_, row) => buildButtonRow(row)),
        );
        outcomes.add(isWithinLimits(card));
        if (isWithinLimits(card)) expect(faults(renderCard(card))).toEqual([]);
      }),
      PROPERTY_OPTIONS,
    );
    expect(outcomes.size).toBe(2);
  });

  test("the fake server rejects a card that is too long, has too many parts or has a duplicate button", () => {
    const repeated: CardPart = { kind: "buttons", buttons: [1, 2].map(() => ({ id: "same", label: "Label" })) };
    const tooManyRows = Array.from({ length: 51 }, (_, row) => buildButtonRow(row));
    for (const parts of [[{ kind: "code", text: "x".repeat(14_000) } as CardPart], tooManyRows, [repeated]]) {
      expect(faults(renderCard(buildCard(...parts)))).not.toEqual([]);
    }
  });

  test("accepts the largest form that the conversation can produce", () => {
    const labelAndHint = { label: "l".repeat(45), hint: "h".repeat(100) };
    const choices = Array.from({ length: 10 }, (_, index) => ({ value: `${index}`, label: `Option ${index}` }));
    const form: ModalForm = {
      id: "i".repeat(100),
      title: "t".repeat(24),
      fields: [
        { ...labelAndHint, name: "text", kind: "text", initial: "x".repeat(3000) },
        { ...labelAndHint, name: "some", kind: "choices", choices },
        { ...labelAndHint, name: "any", kind: "choices", choices, optional: true },
        { ...labelAndHint, name: "file", kind: "file" },
      ],
    };
    expect(formFaults(renderForm(form))).toEqual([]);
    expect(formFaults(renderForm({ ...form, title: "t".repeat(46) }))).not.toEqual([]);
  });
});

describe("parseUserText for Slack", () => {
  test.each([
    ["total &gt; 5 &amp;&amp; n &lt;&gt; 2", "total > 5 && n <> 2"],
    ["mail from <mailto:a@b.test|a@b.test>", "mail from a@b.test"],
    ["<http://shop.test|shop.test> or <https://x.test/?a=1&amp;b=2>", "shop.test or https://x.test/?a=1&b=2"],
    ["<@U1|ann>, <@U2>, <#C1|data>, <!here>, <!subteam^S1|@ops>", "@ann, @U2, #data, @here, @ops"],
  ])("%s", (slackText, expected) => expect(decodeSlackMessageText(slackText)).toBe(expected));

  test("reverses Slack's escaping", async () => {
    const escapeEntities = (text: string) =>
      text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
    await fc.assert(
      fc.property(
        fc.oneof(markupArbitrary, fc.string()),
        (text) => decodeSlackMessageText(escapeEntities(text)) === text,
      ),
      PROPERTY_OPTIONS,
    );
  });
});

test.runIf(hasOpenApi)("Discord's OpenAPI description accepts a valid card, and rejects an invalid one", () => {
  const validatePart = (part: CardPart) =>
    validateAgainstOpenApi("POST", "/channels/{channel_id}/messages", discord.renderCard(buildCard(part)));
  expect(validatePart(buildButtonRow(1))).toEqual([]);
  expect(validatePart({ kind: "buttons", buttons: [{ id: "a", label: "l".repeat(81) }] })).not.toEqual([]);
});
