/** Whether HTTP_PROXY, HTTPS_PROXY and NO_PROXY apply. The switch is Node's own. */
export function isProxyEnabled(): boolean {
  return process.env.NODE_USE_ENV_PROXY === "1";
}
