// Preloaded into an apel process through NODE_OPTIONS. Sends the process SIGKILL after CRASH_AFTER_WRITES further
// database writes, counted from the first write whose SQL matches CRASH_SQL_PATTERN.
import Database from "better-sqlite3";

const triggerPattern = new RegExp(process.env.CRASH_SQL_PATTERN);
let remainingWrites;

function instrumentMethod(prototype, method, getSql) {
  const original = prototype[method];
  prototype[method] = function (...args) {
    const result = original.apply(this, args);
    if (method === "get" && this.readonly) return result;
    if (triggerPattern.test(getSql(this, args))) remainingWrites ??= Number(process.env.CRASH_AFTER_WRITES);
    if (remainingWrites !== undefined && remainingWrites-- === 0) process.kill(process.pid, "SIGKILL");
    return result;
  };
}

const statementPrototype = Object.getPrototypeOf(new Database().prepare("SELECT 1"));
for (const method of ["run", "get"]) instrumentMethod(statementPrototype, method, (statement) => statement.source);
instrumentMethod(Database.prototype, "exec", (_, [sql]) => sql);
