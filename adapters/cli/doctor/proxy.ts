import type { DoctorFinding } from "../../platform.js";
import { isProxyEnabled } from "../../proxy.js";

/** Reports whether a proxy that the environment names is used. */
export function checkProxy(): DoctorFinding[] {
  const name = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].find((variable) => process.env[variable]);
  if (name === undefined) return [];
  if (isProxyEnabled()) return [{ level: "ok", text: `Chat and the model are reached through the proxy in ${name}.` }];
  const remedy = "If chat or the model needs the proxy, set NODE_USE_ENV_PROXY=1: see docs/reference/operating.md.";
  return [{ level: "note", text: `${name} is set, but apel connects directly.`, remedy }];
}
