import { z } from "zod";

// Slack publishes no schema, so these follow its Block Kit reference. Strict objects catch misspelled fields.
const idSchema = z.string().min(1).max(255);
const createPlainTextSchema = (maxLength: number) =>
  z.strictObject({
    type: z.literal("plain_text"),
    text: z.string().min(1).max(maxLength),
    emoji: z.boolean().optional(),
  });
const createTextSchema = (maxLength: number) =>
  z.discriminatedUnion("type", [
    createPlainTextSchema(maxLength),
    z.strictObject({
      type: z.literal("mrkdwn"),
      text: z.string().min(1).max(maxLength),
      verbatim: z.boolean().optional(),
    }),
  ]);

const buttonSchema = z.strictObject({
  type: z.literal("button"),
  action_id: idSchema,
  text: createPlainTextSchema(75),
  value: z.string().min(1).max(2000).optional(),
  style: z.enum(["primary", "danger"]).optional(),
});

const style = z.partialRecord(z.enum(["bold", "italic", "strike", "code"]), z.boolean()).optional();
const spanSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("text"), text: z.string().min(1), style }),
  z.strictObject({ type: z.literal("user"), user_id: z.string().regex(/^[UW][A-Z0-9]+$/), style }),
  z.strictObject({ type: z.literal("link"), url: z.url(), text: z.string().min(1).optional(), style }),
]);
const richTextElementSchema = z.strictObject({
  type: z.enum(["rich_text_section", "rich_text_preformatted", "rich_text_quote"]),
  elements: z.array(spanSchema).min(1),
});
const listSchema = z.strictObject({
  type: z.literal("rich_text_list"),
  style: z.enum(["bullet", "ordered"]),
  elements: z.array(richTextElementSchema).min(1),
});

const optionSchema = z.strictObject({ text: createPlainTextSchema(75), value: z.string().min(1).max(150) });
const fieldSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal("plain_text_input"),
    action_id: idSchema,
    multiline: z.boolean().optional(),
    initial_value: z.string().max(3000).optional(),
    max_length: z.int().min(1).max(3000).optional(),
    placeholder: createPlainTextSchema(150).optional(),
  }),
  z.strictObject({
    type: z.enum(["checkboxes", "radio_buttons"]),
    action_id: idSchema,
    options: z.array(optionSchema).min(1).max(10),
    initial_options: z.array(optionSchema).min(1).optional(),
  }),
  z.strictObject({
    type: z.enum(["static_select", "multi_static_select"]),
    action_id: idSchema,
    options: z.array(optionSchema).min(1).max(100),
    initial_option: optionSchema.optional(),
    initial_options: z.array(optionSchema).min(1).optional(),
  }),
  z.strictObject({ type: z.literal("file_input"), action_id: idSchema, max_files: z.int().min(1).max(10).optional() }),
]);

const chartLabelSchema = z.string().min(1).max(20);
const areDistinct = (items: string[]) => new Set(items).size === items.length;
const chartSchema = z
  .strictObject({
    type: z.enum(["bar", "line", "area"]),
    series: z
      .array(
        z.strictObject({
          name: chartLabelSchema,
          data: z
            .array(z.strictObject({ label: chartLabelSchema, value: z.number() }))
            .min(1)
            .max(20),
        }),
      )
      .min(1)
      .max(12),
    axis_config: z.strictObject({
      categories: z.array(chartLabelSchema).refine(areDistinct),
      x_label: z.string().min(1).max(50).optional(),
      y_label: z.string().min(1).max(50).optional(),
    }),
  })
  .refine(
    ({ series, axis_config: { categories } }) =>
      areDistinct(series.map(({ name }) => name)) &&
      series.every(({ data }) => data.map(({ label }) => label).join() === categories.join()),
    "each series needs its own name, and one point for each category",
  );

const block_id = idSchema.optional();
const blockSchema = z.discriminatedUnion("type", [
  z.strictObject({ type: z.literal("header"), block_id, text: createPlainTextSchema(150) }),
  z.strictObject({
    type: z.literal("data_visualization"),
    block_id,
    title: z.string().min(1).max(50),
    chart: chartSchema,
  }),
  z.strictObject({ type: z.literal("divider"), block_id }),
  z.strictObject({
    type: z.literal("section"),
    block_id,
    text: createTextSchema(3000),
    accessory: buttonSchema.optional(),
  }),
  z.strictObject({ type: z.literal("context"), block_id, elements: z.array(createTextSchema(3000)).min(1).max(10) }),
  z.strictObject({ type: z.literal("actions"), block_id, elements: z.array(buttonSchema).min(1).max(25) }),
  z.strictObject({
    type: z.literal("rich_text"),
    block_id,
    elements: z.array(z.union([richTextElementSchema, listSchema])).min(1),
  }),
  z.strictObject({
    type: z.literal("input"),
    block_id,
    label: createPlainTextSchema(2000),
    hint: createPlainTextSchema(2000).optional(),
    optional: z.boolean().optional(),
    element: fieldSchema,
  }),
]);

const messageSchema = z.object({ text: z.string().min(1).max(4000), blocks: z.array(blockSchema).max(50).optional() });
const modalSchema = z.strictObject({
  type: z.literal("modal"),
  callback_id: idSchema.optional(),
  title: createPlainTextSchema(24),
  submit: createPlainTextSchema(24).optional(),
  close: createPlainTextSchema(24).optional(),
  private_metadata: z.string().max(3000).optional(),
  blocks: z.array(blockSchema).min(1).max(100),
});

export type SlackBlock = z.infer<typeof blockSchema>;
export type SlackMessage = z.infer<typeof messageSchema>;
export type SlackModal = z.infer<typeof modalSchema>;

/** Slack does not document the limit for `msg_blocks_too_long`. Bot authors report approximately this value. */
const MAX_BLOCK_TEXT_CHARACTERS = 13_000;

/** Returns the reasons why Slack would reject `body`; empty if it is valid. */
export function validateSlackMessage(body: unknown): string[] {
  const parsed = messageSchema.safeParse(body);
  if (!parsed.success) return [z.prettifyError(parsed.error)];
  const blocks = parsed.data.blocks ?? [];
  const characterCount = computeTextLength(blocks);
  return [
    ...findDuplicateIds(blocks),
    ...(characterCount > MAX_BLOCK_TEXT_CHARACTERS ? [`the blocks hold ${characterCount} characters`] : []),
  ];
}

/** Returns the reasons why Slack would reject the modal `view`; empty if it is valid. */
export function validateSlackModal(view: unknown): string[] {
  const parsed = modalSchema.safeParse(view);
  if (!parsed.success) return [z.prettifyError(parsed.error)];
  const { blocks, submit } = parsed.data;
  const lacksSubmitButton = !submit && blocks.some(({ type }) => type === "input");
  return [...findDuplicateIds(blocks), ...(lacksSubmitButton ? ["a modal with inputs needs a submit button"] : [])];
}

function findDuplicateIds(blocks: SlackBlock[]): string[] {
  const groups = [
    blocks.flatMap((block) => block.block_id ?? []),
    ...blocks.map((block) => (block.type === "actions" ? block.elements.map(({ action_id }) => action_id) : [])),
  ];
  return groups.flatMap((ids) => ids.filter((id, index) => ids.indexOf(id) < index).map((id) => `${id} is repeated`));
}

function computeTextLength(node: unknown): number {
  if (typeof node !== "object" || node === null) return 0;
  return Object.entries(node).reduce(
    (total, [key, value]) =>
      total + (key === "text" && typeof value === "string" ? value.length : computeTextLength(value)),
    0,
  );
}
