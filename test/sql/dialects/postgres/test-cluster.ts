import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** `.ci/postgres` puts the server's programs on the PATH. */
export const HAS_SERVER_PROGRAMS = spawnSync("initdb", ["--version"]).status === 0;
export const CLUSTER_PASSWORD = "dummy:pass\\word";

/** Each role is named after the connections that it may make. */
const ACCESS_RULES = {
  tls_only: "hostssl all tls_only 127.0.0.1/32 scram-sha-256",
  plain_only: "hostnossl all plain_only 127.0.0.1/32 scram-sha-256",
  scram: "host all scram 127.0.0.1/32 scram-sha-256",
  cleartext: "host all cleartext 127.0.0.1/32 password",
  trusted: "host all trusted 127.0.0.1/32 trust",
  certified: "hostssl all certified 127.0.0.1/32 cert",
};

/** PostgreSQL refuses to run as root. */
function getServerUser(): { uid?: number; gid?: number } {
  const getId = (flag: string) => Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
  return process.getuid?.() === 0 ? { uid: getId("-u"), gid: getId("-g") } : {};
}

async function findFreePort(): Promise<number> {
  await using server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return (server.address() as AddressInfo).port;
}

/**
 * Starts a throwaway server on loopback. Its directory holds self-signed certificates: `server.crt` for the address
 * 127.0.0.1, and `certified.crt` for that role.
 */
export async function startTestCluster({ tls }: { tls: boolean }) {
  const directory = mkdtempSync(join(tmpdir(), "apel-cluster-"));
  const user = getServerUser();
  if (user.uid !== undefined) chownSync(directory, user.uid, user.gid);
  const options = { cwd: directory, ...user };
  const run = (command: string, input?: string) => {
    const [program, ...args] = command.split(" ");
    execFileSync(program, args, { ...options, input, stdio: "pipe" });
  };
  for (const name of ["server", "certified"]) {
    const keyOptions = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    run(`openssl req -x509 ${keyOptions} -out ${name}.crt -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`);
  }
  run("initdb -D data --username admin --no-sync");
  writeFileSync(
    join(directory, "data", "pg_hba.conf"),
    Object.values(ACCESS_RULES)
      .filter((rule) => tls || !rule.includes("ssl"))
      .join("\n"),
  );
  const roles = Object.keys(ACCESS_RULES).map((role) => `CREATE ROLE ${role} LOGIN PASSWORD '${CLUSTER_PASSWORD}';\n`);
  const table =
    "CREATE TABLE pets (id int PRIMARY KEY); INSERT INTO pets VALUES (7); GRANT SELECT ON pets TO PUBLIC;\n";
  run("postgres --single -D data postgres", roles.join("") + table);

  const port = await findFreePort();
  const settings = {
    port,
    listen_addresses: "127.0.0.1",
    unix_socket_directories: "",
    lc_messages: "C",
    ssl: tls,
    ssl_cert_file: "../server.crt",
    ssl_key_file: "../server.key",
    ssl_ca_file: "../certified.crt",
  };
  const flags = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const server = spawn("postgres", ["-D", "data", ...flags], { ...options, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(server, "exit");
  await new Promise<void>((resolve, reject) => {
    let log = "";
    server.stderr.on("data", (chunk) => {
      log += chunk;
      if (log.includes("ready to accept connections")) resolve();
    });
    exited.then(() => reject(new Error(log)));
  });
  return {
    port,
    directory,
    getUrl: (role: keyof typeof ACCESS_RULES, query = "") => `postgres://${role}@127.0.0.1:${port}/postgres?${query}`,
    async close() {
      server.kill("SIGQUIT");
      await exited;
      rmSync(directory, { recursive: true });
    },
  };
}
