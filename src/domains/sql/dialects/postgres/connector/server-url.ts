import type pg from "pg";
import { parseIntoClientConfig } from "pg-connection-string";

export type ServerConfig = pg.ClientConfig & { host: string; port: number };

/** Parses `url` without its TLS parameters, which the `pg` package reads differently from psql. */
export function parseServerUrl(url: string): ServerConfig {
  const plainUrl = new URL(url);
  for (const name of [...plainUrl.searchParams.keys()]) {
    if (name.startsWith("ssl") && name !== "sslnegotiation") plainUrl.searchParams.delete(name);
  }
  const { ssl: _, ...config } = parseIntoClientConfig(plainUrl.href);
  return {
    ...config,
    host: config.host || process.env.PGHOST || "localhost",
    port: config.port ?? Number(process.env.PGPORT || 5432),
  };
}

export function isUnixSocket(host: string): boolean {
  return host.startsWith("/");
}
