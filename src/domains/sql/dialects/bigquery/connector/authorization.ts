// Google's libraries are not used, because they also look for credentials at a metadata address.
import { createPrivateKey } from "node:crypto";
import { UserError } from "../../../../../errors.js";
import { readTextFile } from "../../../../../text-decoding.js";
import { requestJson } from "../../../remote/json-api.js";
import { signJwt } from "../../../remote/jwt.js";

const DEFAULT_TOKEN_URL = "https://oauth2.googleapis.com/token";
const SCOPE = "https://www.googleapis.com/auth/bigquery";
/** A token is valid for an hour. */
const TOKEN_REUSE_MS = 30 * 60_000;

/** Returns a function that gives an access token, from BIGQUERY_ACCESS_TOKEN or from a credentials file. */
export function createTokenSource(): () => Promise<string> {
  let cached: { token: Promise<string>; expiryMs: number } | undefined;
  return async () => {
    if (process.env.BIGQUERY_ACCESS_TOKEN) return process.env.BIGQUERY_ACCESS_TOKEN;
    if (!cached || Date.now() > cached.expiryMs)
      cached = { token: requestToken(), expiryMs: Date.now() + TOKEN_REUSE_MS };
    return cached.token.catch((error) => {
      cached = undefined;
      throw error;
    });
  };
}

async function requestToken(): Promise<string> {
  const { url, form } = readGrant();
  const { body } = await requestJson<{ access_token?: string; error?: string }>("Google's token service", url, {
    body: new URLSearchParams(form),
  });
  if (body.access_token) return body.access_token;
  throw new UserError(`Google refused the credentials in GOOGLE_APPLICATION_CREDENTIALS (${body.error}).`);
}

function readGrant(): { url: URL; form: Record<string, string> } {
  const path = process.env.GOOGLE_APPLICATION_CREDENTIALS;
  if (!path)
    throw new UserError(
      "BigQuery needs a credential, and apel stores none. Set GOOGLE_APPLICATION_CREDENTIALS or BIGQUERY_ACCESS_TOKEN.",
    );
  // A parser's error could quote the key, so none is passed on.
  let cause = "is neither a service account's key nor a user's credentials from gcloud";
  try {
    const {
      type,
      token_uri = DEFAULT_TOKEN_URL,
      client_email,
      private_key,
      client_id,
      client_secret,
      refresh_token,
    } = JSON.parse(readTextFile(path));
    const url = new URL(token_uri);
    if (type === "authorized_user")
      return { url, form: { grant_type: "refresh_token", client_id, client_secret, refresh_token } };
    if (type === "service_account") {
      const assertion = signJwt({ iss: client_email, scope: SCOPE, aud: token_uri }, createPrivateKey(private_key));
      return { url, form: { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion } };
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall) cause = `cannot be read (${code})`;
  }
  throw new UserError(`The file in GOOGLE_APPLICATION_CREDENTIALS ${cause}.`);
}
