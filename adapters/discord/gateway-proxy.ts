import http from "node:http";
import https from "node:https";

/**
 * Sends WebSocket handshakes through Node's global agents, which apply the proxy settings. `ws` bypasses them unless it
 * is given an agent, and discord.js has no option for one.
 */
export function routeWebSocketsThroughGlobalAgents(): void {
  for (const protocol of [http, https]) {
    const { request } = protocol;
    protocol.request = ((options: http.RequestOptions, ...otherArguments: unknown[]) => {
      const isHandshake = options.headers !== undefined && "Sec-WebSocket-Key" in options.headers;
      const routedOptions = isHandshake ? { ...options, agent: protocol.globalAgent } : options;
      return Reflect.apply(request, protocol, [routedOptions, ...otherArguments]);
    }) as typeof request;
  }
}
