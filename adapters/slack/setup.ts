import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { getPackagePath } from "../../src/package-files.js";

export const MANIFEST_FILE: string = getPackagePath("templates/slack-manifest.yaml");

export function readRequiredScopes(): string[] {
  return parse(readFileSync(MANIFEST_FILE, "utf8")).oauth_config.scopes.bot;
}
