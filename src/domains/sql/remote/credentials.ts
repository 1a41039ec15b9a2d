import { UserError } from "../../../errors.js";
import type { ServerOrigin } from "../home-servers.js";

/**
 * Returns the secret for `origin`'s server from the environment, or undefined if none is set. `variable` itself is used
 * only if the home has no other server of the kind. The server's own variable has its host and port appended.
 */
export function findServerSecret({ url, homeServerUrls = [] }: ServerOrigin, variable: string): string | undefined {
  const { host } = new URL(url);
  const serverVariable = `${variable}_${host.toUpperCase().replace(/\W/g, "_")}`;
  const secret = process.env[serverVariable] || process.env[variable] || undefined;
  if (!secret || process.env[serverVariable] || homeServerUrls.every((other) => new URL(other).host === host))
    return secret;
  throw new UserError(
    `${variable} was not sent to ${host}, because it may be for another source's server. Set ${serverVariable}.`,
  );
}
