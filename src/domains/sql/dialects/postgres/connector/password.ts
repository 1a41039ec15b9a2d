import { statSync } from "node:fs";
import type pg from "pg";
import { UserError } from "../../../../../errors.js";
import { readTextFile } from "../../../../../text-decoding.js";
import type { ServerOrigin } from "../../../home-servers.js";
import { isUnixSocket, parseServerUrl } from "./server-url.js";
import { getLibpqUserFilePath } from "./tls-settings.js";

const PASSWORD_FILE_LINE = new RegExp(
  `^${Array(5)
    .fill(/((?:\\.|[^:\\])*)/.source)
    .join(":")}`,
);

/** Returns the password for `client` from PGPASSWORD or the password file. Throws if neither has one for its server. */
export function findPassword(origin: ServerOrigin, client: pg.Client): string {
  const { PGPASSWORD } = process.env;
  const password = (PGPASSWORD && isEnvironmentServer(origin) && PGPASSWORD) || readPasswordFile(client);
  if (password) return password;
  throw new UserError(
    PGPASSWORD
      ? `PGPASSWORD was not sent to ${getServerAddress(origin.url)}, because it may be for another source's server. ` +
          "Put each server's password in ~/.pgpass, or name PGPASSWORD's server in PGHOST and PGPORT."
      : "The PostgreSQL server needs a password, and apel stores none. Set PGPASSWORD, or use ~/.pgpass.",
  );
}

/** Whether PGPASSWORD can only be for this server: it is the home's only one, or PGHOST and PGPORT name it. */
function isEnvironmentServer({ url, homeServerUrls }: ServerOrigin): boolean {
  const isSameServer = (otherUrl: string): boolean => getServerAddress(otherUrl) === getServerAddress(url);
  return homeServerUrls?.every(isSameServer) || (Boolean(process.env.PGHOST) && isSameServer("postgres://"));
}

function getServerAddress(url: string): string {
  const { host, port } = parseServerUrl(url);
  return `${host.toLowerCase()}:${port}`;
}

/** Each line is `host:port:database:user:password`, where `*` matches anything and a backslash escapes a character. */
function readPasswordFile({ host, port, database, user }: pg.Client): string | undefined {
  const path = process.env.PGPASSFILE || getLibpqUserFilePath(".pgpass", "pgpass.conf");
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (process.platform !== "win32" && stats.mode & 0o077)
    throw new UserError(`The password file ${path} is not used, because others can read it. Run chmod 600 on it.`);
  const acceptedValues = [isUnixSocket(host) ? [host, "localhost"] : [host], [`${port}`], [database], [user]];
  const removeEscapes = (field = ""): string => field.replace(/\\(.)/g, "$1");
  const entry = readTextFile(path)
    .split(/\r?\n/)
    .map((line) => PASSWORD_FILE_LINE.exec(line)?.slice(1) ?? [])
    .find((fields) =>
      acceptedValues.every((values, index) => fields[index] === "*" || values.includes(removeEscapes(fields[index]))),
    );
  return entry && removeEscapes(entry[4]);
}
