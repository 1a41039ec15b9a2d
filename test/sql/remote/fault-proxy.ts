import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

export type Fault = "drop" | "stall";

/** Starts a TCP proxy to the loopback server of `url`. A fault affects every connection until `restore` is called. */
export async function startFaultProxy(url: string) {
  const proxyUrl = new URL(url);
  const serverPort = Number(proxyUrl.port);
  const sockets = new Set<Socket>();
  const dropConnections = () => {
    for (const socket of sockets) socket.destroy();
    sockets.clear();
  };
  let plan: { fault: Fault; chunkIndex: number } | undefined;
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const upstream = connect({ port: serverPort, host: "127.0.0.1", noDelay: true });
    for (const socket of [client, upstream]) sockets.add(socket.on("error", () => {}));
    if (proxy.activeFault === "drop") return dropConnections();
    client.on("data", (chunk) => {
      upstream.write(chunk);
      if (proxy.chunkCount++ === plan?.chunkIndex) proxy.activeFault = plan.fault;
      if (proxy.activeFault === "drop") dropConnections();
    });
    upstream.on("data", (chunk) => proxy.activeFault || client.write(chunk));
    client.on("end", () => upstream.end());
    upstream.on("close", () => proxy.activeFault || client.end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxyUrl.port = `${(server.address() as AddressInfo).port}`;
  const proxy = {
    url: proxyUrl.href,
    /** The number of chunks that clients have sent since `restore`. */
    chunkCount: 0,
    activeFault: undefined as Fault | undefined,
    /** The server receives the chunk with this index, and its response is lost. */
    scheduleFault(fault: Fault, chunkIndex = proxy.chunkCount) {
      plan = { fault, chunkIndex };
    },
    restore() {
      if (proxy.activeFault) dropConnections();
      [plan, proxy.activeFault, proxy.chunkCount] = [undefined, undefined, 0];
    },
    close() {
      dropConnections();
      server.close();
    },
  };
  return proxy;
}

export type FaultProxy = Awaited<ReturnType<typeof startFaultProxy>>;
