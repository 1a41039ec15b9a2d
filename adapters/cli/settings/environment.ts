import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { UserError } from "../../../src/errors.js";
import { readTextFile } from "../../../src/text-decoding.js";
import { isProxyEnabled } from "../../proxy.js";

const ENV_FILE = ".env";

/**
 * Loads the working directory's .env into `process.env`. Precedence: `home` (--home), the environment, then the file.
 */
export function loadDotEnvFile(home?: string): void {
  const path = resolve(ENV_FILE);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) {
    const settings = parseEnv(readTextFile(path));
    for (const [name, value] of Object.entries(settings)) process.env[name] ??= value;
  }
  if (isProxyEnabled()) applyProxySettings();
  // An unset shell variable in --home must not select the default home.
  if (home?.trim() === "") throw new UserError("--home is empty. Name a folder.");
  if (home !== undefined) process.env.APEL_HOME = home;
}

/** Node reads the proxy settings only at startup, before .env is loaded. */
function applyProxySettings(): void {
  try {
    process.getBuiltinModule("node:http").setGlobalProxyFromEnv();
  } catch {
    throw new UserError("HTTPS_PROXY or HTTP_PROXY is not an address such as http://proxy.example.com:3128.");
  }
}

export function getHomePath(): string {
  // The shell does not expand a tilde in .env or after --home=.
  return resolve((process.env.APEL_HOME?.trim() || ".apel").replace(/^~(?=$|[/\\])/, () => homedir()));
}
