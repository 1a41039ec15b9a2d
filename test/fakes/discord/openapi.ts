import { existsSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { getPackagePath } from "../../../src/package-files.js";

/**
 * Discord's OpenAPI description (discord/discord-api-spec) is a large third-party file, so it is used only if present.
 */
const OPENAPI_FILE = process.env.DISCORD_OPENAPI ?? getPackagePath("../shared/facts/discord-openapi.json");

export const hasOpenApi: boolean = existsSync(OPENAPI_FILE);

let ajv: Ajv2020 | undefined;

/** Returns the schema violations of `body` for a `route` such as `/channels/{channel_id}/messages`. */
export function validateAgainstOpenApi(method: string, route: string, body: unknown): string[] {
  if (!hasOpenApi) return [];
  ajv ??= new Ajv2020({
    strict: false,
    validateFormats: false,
    inlineRefs: false,
    code: { optimize: false },
  }).addSchema(JSON.parse(readFileSync(OPENAPI_FILE, "utf8")), "discord");
  const pointer = ["paths", route, method.toLowerCase(), "requestBody", "content", "application/json", "schema"]
    .map((segment) => encodeURIComponent(segment.replaceAll("/", "~1")))
    .join("/");
  const validate = ajv.getSchema(`discord#/${pointer}`);
  if (!validate) return [`${method} ${route} takes no JSON body`];
  return validate(body) ? [] : [ajv.errorsText(validate.errors)];
}
