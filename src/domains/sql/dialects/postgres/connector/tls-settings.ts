import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type ConnectionOptions, getCACertificates } from "node:tls";
import { getErrorMessage, UserError } from "../../../../../errors.js";

const SSL_MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"] as const;
const CHANNEL_BINDING_MODES = ["disable", "prefer", "require"] as const;

export interface TlsSettings {
  /** The connections to try, in order. False is one without TLS. */
  attempts: (ConnectionOptions | false)[];
  channelBinding: (typeof CHANNEL_BINDING_MODES)[number];
}

/** Reads libpq's TLS parameters from `url`, then from the environment, then from their default files. */
export function readTlsSettings(url: string, { isUnixSocket }: { isUnixSocket: boolean }): TlsSettings {
  const parameters = new URL(url).searchParams;
  // JDBC's spelling, which libpq accepts.
  if (parameters.get("ssl") === "true" && !parameters.has("sslmode")) parameters.set("sslmode", "require");
  const usesSystemRoots = getTlsParameter(parameters, "sslrootcert") === "system";
  const mode = getTlsEnumParameter(parameters, "sslmode", SSL_MODES) ?? (usesSystemRoots ? "verify-full" : "prefer");
  const channelBinding = getTlsEnumParameter(parameters, "channel_binding", CHANNEL_BINDING_MODES) ?? "prefer";
  if (usesSystemRoots && mode !== "verify-full")
    throw new UserError(`sslrootcert=system needs sslmode=verify-full, not ${mode}.`);
  if (mode === "disable" || isUnixSocket) return { attempts: [false], channelBinding };

  const ca = usesSystemRoots
    ? [...getCACertificates("system"), ...getCACertificates("extra")]
    : readPemFile(parameters, "sslrootcert", "root.crt");
  if (mode === "verify-ca" && ca === undefined)
    throw new UserError("sslmode=verify-ca needs the certificate authority's file in sslrootcert.");
  const cert = readPemFile(parameters, "sslcert", "postgresql.crt");
  const options: ConnectionOptions = {
    ca,
    crl: ca && readPemFile(parameters, "sslcrl", "root.crl"),
    cert,
    key: cert && readPemFile(parameters, "sslkey", "postgresql.key"),
    // A root certificate makes every mode verify the chain. Only verify-full also checks the host name.
    rejectUnauthorized: mode === "verify-full" || ca !== undefined,
    ...(mode !== "verify-full" && { checkServerIdentity: () => undefined }),
  };
  const attempts: TlsSettings["attempts"] =
    mode === "allow" ? [false, options] : mode === "prefer" ? [options, false] : [options];
  return { attempts, channelBinding };
}

/** Returns the path of one of libpq's per-user files, which has a different name on Windows. */
export function getLibpqUserFilePath(unixPath: string, windowsName: string): string {
  return process.platform === "win32"
    ? join(process.env.APPDATA ?? "", "postgresql", windowsName)
    : join(homedir(), unixPath);
}

/** The variable for `channel_binding` is PGCHANNELBINDING. */
function getTlsParameter(parameters: URLSearchParams, name: string): string | undefined {
  return parameters.get(name) || process.env[`PG${name.replace("_", "").toUpperCase()}`] || undefined;
}

function getTlsEnumParameter<Choice extends string>(
  parameters: URLSearchParams,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const value = getTlsParameter(parameters, name);
  const choice = choices.find((candidate) => candidate === value);
  if (value !== choice) throw new UserError(`${name} is "${value}"; expected one of ${choices.join(", ")}.`);
  return choice;
}

/** A file that the parameter `name` gives must exist. The default file is optional. */
function readPemFile(parameters: URLSearchParams, name: string, defaultFileName: string): string | undefined {
  const path = getTlsParameter(parameters, name);
  const defaultPath = getLibpqUserFilePath(join(".postgresql", defaultFileName), defaultFileName);
  if (path === undefined && !existsSync(defaultPath)) return undefined;
  try {
    return readFileSync(path ?? defaultPath, "utf8");
  } catch (error) {
    throw new UserError(`The file for ${name} cannot be read: ${getErrorMessage(error)}.`);
  }
}
