import { z } from "zod";

// These schemas follow Discord's component reference, and check what its OpenAPI description does not: totals,
// duplicate IDs, the rules of the Components V2 flag, and misspelled fields.
export const EPHEMERAL = 64;
export const COMPONENTS_V2 = 32_768;

const custom_id = z.string().min(1).max(100);
const buttonSchema = z.strictObject({
  type: z.literal(2),
  style: z.int().min(1).max(4),
  label: z.string().min(1).max(80),
  custom_id,
  disabled: z.boolean().optional(),
});
const id = z.int32().nonnegative().optional();
const rowSchema = z.strictObject({ type: z.literal(1), id, components: z.array(buttonSchema).min(1).max(5) });
const textSchema = z.strictObject({ type: z.literal(10), id, content: z.string().min(1).max(4000) });
const media = z.strictObject({ url: z.string().startsWith("attachment://") });
const componentSchema = z.discriminatedUnion("type", [
  rowSchema,
  textSchema,
  z.strictObject({ type: z.literal(9), components: z.array(textSchema).min(1).max(3), accessory: buttonSchema }),
  z.strictObject({
    type: z.literal(12),
    items: z
      .array(z.strictObject({ media, description: z.string().min(1).max(1024).optional() }))
      .min(1)
      .max(10),
  }),
  z.strictObject({ type: z.literal(13), file: media }),
  z.strictObject({ type: z.literal(14), divider: z.boolean().optional(), spacing: z.int().min(1).max(2).optional() }),
]);

const messageSchema = z.object({
  content: z.string().max(2000).nullish(),
  components: z.array(componentSchema).optional(),
  flags: z.int().optional(),
  nonce: z.string().max(25).optional(),
  enforce_nonce: z.boolean().optional(),
  allowed_mentions: z
    .object({ parse: z.array(z.string()).optional(), users: z.array(z.string()).optional() })
    .optional(),
});

const required = z.boolean().optional();
const fieldSchema = z.discriminatedUnion("type", [
  z.strictObject({
    type: z.literal(4),
    custom_id,
    style: z.int().min(1).max(2),
    required,
    value: z.string().min(1).max(4000).optional(),
    max_length: z.int().min(1).max(4000).optional(),
    placeholder: z.string().max(100).optional(),
  }),
  z.strictObject({
    type: z.literal(3),
    custom_id,
    required,
    min_values: z.int().min(0).max(25).optional(),
    max_values: z.int().min(1).max(25).optional(),
    options: z
      .array(z.strictObject({ label: z.string().min(1).max(100), value: custom_id, default: z.boolean().optional() }))
      .min(1)
      .max(25),
  }),
  z.strictObject({ type: z.literal(19), custom_id, required, max_values: z.int().min(1).max(10).optional() }),
]);
const labelSchema = z.strictObject({
  type: z.literal(18),
  label: z.string().min(1).max(45),
  description: z.string().min(1).max(100).optional(),
  component: fieldSchema,
});
const modalSchema = z.strictObject({
  custom_id,
  title: z.string().min(1).max(45),
  components: z
    .array(z.discriminatedUnion("type", [labelSchema, textSchema]))
    .min(1)
    .max(5),
});

export type DiscordMessage = z.infer<typeof messageSchema>;
export type DiscordComponent = z.infer<typeof componentSchema> | z.infer<typeof buttonSchema>;
export type DiscordModal = z.infer<typeof modalSchema>;

/** Returns every component, including nested ones, in reading order. */
export function flattenComponents(components: DiscordComponent[] = []): DiscordComponent[] {
  return components.flatMap((component) => [
    component,
    ...("components" in component ? component.components : []),
    ...("accessory" in component ? [component.accessory] : []),
  ]);
}

/** Returns the reasons why Discord would reject `body`; empty if it is valid. */
export function validateDiscordMessage(body: unknown): string[] {
  const parsed = messageSchema.safeParse(body);
  if (!parsed.success) return [z.prettifyError(parsed.error)];
  const { content, components = [], flags = 0 } = parsed.data;
  const allComponents = flattenComponents(components);
  const allText = allComponents.map((component) => (component.type === 10 ? component.content : "")).join("");
  const ids = allComponents.flatMap((component) => (component.type === 2 ? component.custom_id : []));
  const isComponentsV2 = (flags & COMPONENTS_V2) !== 0;
  return listViolatedRules({
    "the message is empty": !content && allComponents.length === 0,
    "content is not allowed with Components V2": isComponentsV2 && Boolean(content),
    "these components need the Components V2 flag": !isComponentsV2 && components.some(({ type }) => type !== 1),
    "a classic message holds five rows": !isComponentsV2 && components.length > 5,
    [`${allComponents.length} components are more than 40`]: allComponents.length > 40,
    [`${allText.length} characters are more than 4,000`]: allText.length > 4000,
    "more than 10,100 bytes of text are reported to give a 500": Buffer.byteLength(allText) > 10_100,
    "a custom_id is repeated": new Set(ids).size < ids.length,
  });
}

/** Returns the reasons why Discord would reject the modal `data`; empty if it is valid. */
export function validateDiscordModal(data: unknown): string[] {
  const parsed = modalSchema.safeParse(data);
  if (!parsed.success) return [z.prettifyError(parsed.error)];
  const fields = parsed.data.components.flatMap((component) => (component.type === 18 ? component.component : []));
  return listViolatedRules({
    "a custom_id is repeated": new Set(fields.map((field) => field.custom_id)).size < fields.length,
    "a menu allows more values than it has": fields.some(
      (field) => field.type === 3 && (field.max_values ?? 1) > field.options.length,
    ),
    "a required menu allows no value": fields.some(
      (field) => field.type === 3 && field.required !== false && field.min_values === 0,
    ),
  });
}

function listViolatedRules(rules: Record<string, boolean>): string[] {
  return Object.keys(rules).filter((rule) => rules[rule]);
}
