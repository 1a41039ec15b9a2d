import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { PGlite } from "@electric-sql/pglite";
import { getDerivedCachePath, writeCacheFile } from "../../../../../package-files.js";
import { SUPPORTED_EXTENSIONS } from "./extensions.js";

/** Most servers sort text by locale rather than by code point, so that is the default here too. */
const INITDB_ARGUMENTS = ["--locale-provider=icu", "--icu-locale=und", "--wal-segsize=1"];
const SERVER_SETTINGS = [
  "shared_buffers=16MB",
  "min_wal_size=2MB",
  "max_wal_size=16MB",
  "track_counts=off",
  "track_activities=off",
  "max_locks_per_transaction=256",
  // Low enough that PostgreSQL stops deep recursion before JavaScript's own stack overflows.
  "max_stack_depth=100kB",
];

/**
 * Starts PGlite, which is PostgreSQL compiled to WebAssembly. Its files are in memory, and it has no network access.
 */
export async function startPglite(): Promise<PGlite> {
  const bundleNames = SUPPORTED_EXTENSIONS.map((name) => name.replace("-", "_"));
  const modules = await Promise.all(bundleNames.map((name) => import(`@electric-sql/pglite/contrib/${name}`)));
  return PGlite.create({
    loadDataDir: await loadEmptyCluster(),
    extensions: Object.fromEntries(bundleNames.map((name, index) => [name, modules[index][name]])),
    startParams: [...PGlite.defaultStartParams, ...SERVER_SETTINGS.flatMap((setting) => ["-c", setting])],
  });
}

/** Creating a cluster takes five times as long as loading one, so the first is cached in dist/cache. */
async function loadEmptyCluster(): Promise<Blob> {
  const cachePath = getDerivedCachePath(createRequire(import.meta.url).resolve("@electric-sql/pglite"), "tar");
  if (existsSync(cachePath)) return new Blob([readFileSync(cachePath)]);

  const newInstance = await PGlite.create({ initDbStartParams: INITDB_ARGUMENTS });
  // The templates are two thirds of the files, and no other database is ever created.
  for (const template of ["template0", "template1"]) {
    await newInstance.exec(`ALTER DATABASE ${template} IS_TEMPLATE false`);
    await newInstance.exec(`DROP DATABASE ${template}`);
  }
  const cluster = await newInstance.dumpDataDir("none");
  await newInstance.close();
  writeCacheFile(cachePath, await cluster.bytes());
  return cluster;
}
