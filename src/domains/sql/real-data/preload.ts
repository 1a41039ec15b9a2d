// Imports what an ordinary sandbox process needs for a query on the real data, before the source is known.
import "./source-data.js";
import { DIALECT_NAMES, getDedicatedProcess, loadDialect } from "../dialect-registry.js";

await Promise.all(DIALECT_NAMES.filter((name) => !getDedicatedProcess(name)).map(loadDialect));
