import type { Socket } from "node:net";
import pg from "pg";
import { unique } from "../../../../../collections.js";
import { getErrorMessage, UserError } from "../../../../../errors.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { findPassword } from "./password.js";
import { isUnixSocket, parseServerUrl } from "./server-url.js";
import { readTlsSettings, type TlsSettings } from "./tls-settings.js";

const CONNECT_TIMEOUT_MS = 15_000;
const CHANNEL_BINDING_MECHANISM = "SCRAM-SHA-256-PLUS";

interface LoginFailure {
  cause: string;
  /** True if the server was reached and asked for no password, so it may accept the other kind of connection. */
  canRetry: boolean;
}

/** Connects with and without TLS in the order that `sslmode` gives, as psql does. */
export async function logInToServer(
  origin: ServerOrigin,
  { password, queryTimeoutMs }: { password?: string; queryTimeoutMs: number },
): Promise<pg.Client> {
  const server = parseServerUrl(origin.url);
  const { attempts, channelBinding } = readTlsSettings(origin.url, { isUnixSocket: isUnixSocket(server.host) });
  const config = {
    fallback_application_name: "apel",
    ...server,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: queryTimeoutMs,
  };
  const causes: string[] = [];
  for (const ssl of attempts) {
    const result = await tryLogin(
      { ...config, ssl },
      channelBinding,
      (client) => password || findPassword(origin, client),
    );
    if (result instanceof pg.Client) return result;
    causes.push(result.cause);
    if (!result.canRetry) break;
  }
  throw new UserError(
    `Could not connect to the PostgreSQL server: ${unique(causes).join("; then ")}. Check the URL, its sslmode and the password.`,
  );
}

/** `end` alone waits until the server closes its side, which a stalled server never does. */
export function closeClient(client: pg.Client): Promise<void> {
  const closed = client.end();
  (client.connection.stream as Socket).destroySoon();
  return closed;
}

async function tryLogin(
  config: pg.ClientConfig,
  channelBinding: TlsSettings["channelBinding"],
  getPassword: (client: pg.Client) => string,
): Promise<pg.Client | LoginFailure> {
  let client: pg.Client | undefined;
  let canRetry = false;
  let isBindingOffered = false;
  let isServerAuthenticated = false;
  // The `pg` package can only prefer channel binding.
  const assertChannelBinding = (isBound: boolean): void => {
    if (channelBinding === "require" && !isBound)
      throw new UserError(
        "channel_binding is require, but the PostgreSQL server does not offer it on this connection.",
      );
  };
  try {
    client = new pg.Client({
      ...config,
      enableChannelBinding: config.ssl !== false && channelBinding !== "disable",
      password: () => {
        canRetry = false;
        assertChannelBinding(isBindingOffered);
        return getPassword(client as pg.Client);
      },
    });
    // A dropped connection also rejects the pending query, and is reported there.
    client.on("error", () => {});
    client.connection
      .once("connect", () => {
        canRetry = true;
      })
      .once("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
        isBindingOffered = config.ssl !== false && mechanisms.includes(CHANNEL_BINDING_MECHANISM);
      })
      .once("authenticationSASLFinal", () => {
        isServerAuthenticated = true;
      });
    await client.connect();
    assertChannelBinding(isBindingOffered && isServerAuthenticated);
    return client;
  } catch (error) {
    if (client) await closeClient(client);
    if (error instanceof UserError) throw error;
    return { cause: getErrorMessage(error instanceof AggregateError ? error.errors[0] : error), canRetry };
  }
}
