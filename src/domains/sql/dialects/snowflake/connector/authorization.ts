import { createPrivateKey, createPublicKey, hash, type KeyObject } from "node:crypto";
import { readFileSync } from "node:fs";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { findServerSecret } from "../../../remote/credentials.js";
import { signJwt } from "../../../remote/jwt.js";

/** Returns the headers that authorize a request, by a programmatic access token or else by a key pair. */
export function createAuthorizationHeaders(origin: ServerOrigin, password: string | undefined): Record<string, string> {
  const token = password ?? findServerSecret(origin, "SNOWFLAKE_TOKEN");
  return {
    authorization: `Bearer ${token ?? createKeyPairToken(new URL(origin.url))}`,
    "x-snowflake-authorization-token-type": token ? "PROGRAMMATIC_ACCESS_TOKEN" : "KEYPAIR_JWT",
  };
}

/** The token names its account, so no other account can use it. */
function createKeyPairToken({ hostname, username }: URL): string {
  const privateKey = readPrivateKey();
  if (!username) throw new UserError("A key pair needs the user in the URL: snowflake://USER@ACCOUNT/DATABASE.");
  // An account locator is written without its region.
  const subject = `${hostname.split(".")[0]}.${decodeURIComponent(username)}`.toUpperCase();
  const fingerprint = hash("sha256", createPublicKey(privateKey).export({ type: "spki", format: "der" }), "base64");
  return signJwt({ iss: `${subject}.SHA256:${fingerprint}`, sub: subject }, privateKey);
}

function readPrivateKey(): KeyObject {
  const { SNOWFLAKE_PRIVATE_KEY_PATH: path, SNOWFLAKE_PRIVATE_KEY_PASSPHRASE: passphrase } = process.env;
  if (!path)
    throw new UserError(
      "Snowflake needs a credential, and apel stores none. Set SNOWFLAKE_TOKEN or SNOWFLAKE_PRIVATE_KEY_PATH.",
    );
  try {
    return createPrivateKey({ key: readFileSync(path), passphrase: passphrase ?? "" });
  } catch (error) {
    throw new UserError(
      `The key in SNOWFLAKE_PRIVATE_KEY_PATH cannot be read: ${getErrorMessage(error)}. If it is encrypted, set SNOWFLAKE_PRIVATE_KEY_PASSPHRASE.`,
    );
  }
}
