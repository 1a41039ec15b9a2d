import { once } from "node:events";
import { createServer, type IncomingMessage, request as sendRequest } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

/** Starts a forward proxy that reaches only loopback. `clientPorts` holds the local ports of its outgoing connections. */
export async function startProxyServer() {
  const clientPorts = new Set<number | undefined>();
  const sockets = new Set<Socket>();
  const openConnection = (url: string): Socket => {
    const socket = connect(Number(new URL(url).port), "127.0.0.1", () => clientPorts.add(socket.localPort));
    sockets.add(socket);
    return socket.on("error", () => {});
  };
  const openTunnel = (client: Socket, url: string): Socket => {
    sockets.add(client.on("error", () => {}));
    const upstream = openConnection(url);
    client.pipe(upstream).pipe(client);
    return upstream;
  };
  const server = createServer((request, response) => {
    const { url = "", method, headers } = request;
    const upstream = sendRequest(url, { method, headers, createConnection: () => openConnection(url) }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  });
  server.on("connect", ({ url }: IncomingMessage, client: Socket) => {
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    openTunnel(client, `http://${url}`);
  });
  server.on("upgrade", ({ url = "", headers }: IncomingMessage, client: Socket) => {
    const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    openTunnel(client, url).write(`GET ${url} HTTP/1.1\r\n${headerLines.join("")}\r\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    clientPorts,
    close() {
      for (const socket of sockets) socket.destroy();
      server.close().closeAllConnections();
    },
  };
}
