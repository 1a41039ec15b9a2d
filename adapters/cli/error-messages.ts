import { getErrorMessage, UserError } from "../../src/errors.js";
import { redactSecrets } from "./secrets.js";

const SYSTEM_ERROR_MESSAGES: Record<string, (path: string) => string> = {
  ENOENT: (path) => `${path} does not exist. Check the path.`,
  EISDIR: (path) => `${path} is a folder, and a file is needed.`,
  ENOTDIR: (path) => `Part of ${path} is a file, and a folder is needed.`,
  EEXIST: (path) => `${path} is in the way. Move it, or choose another path.`,
  EACCES: (path) => `This user may not open ${path}. Check its permissions.`,
  EROFS: (path) => `${path} is on a read-only disk.`,
  ENOSPC: () => "The disk is full. Free some space and try again.",
  SQLITE_FULL: () => "The disk is full. Free some space and try again.",
  SQLITE_BUSY: () => "Another process has kept the home locked. Try again.",
  SQLITE_READONLY: () => "The home cannot be written. Check its permissions.",
  SQLITE_CANTOPEN: () => "The home's database cannot be opened. Check --home and its permissions.",
  SQLITE_NOTADB: () => "The home's database is not a SQLite file. Check --home, or restore a backup.",
  SQLITE_CORRUPT: () => "The home's database is damaged. Restore a backup.",
};

/**
 * Returns the terminal message for `error`, with secrets redacted. Returns undefined for EPIPE (the output's reader
 * closed the pipe).
 */
export function formatError(error: unknown): string | undefined {
  const { code = "", path = "The path", stack } = Object(error) as NodeJS.ErrnoException;
  if (code === "EPIPE") return undefined;
  if (process.env.APEL_LOG_LEVEL === "debug" && stack) return redactSecrets(stack);
  if (error instanceof UserError) return redactSecrets(error.message);
  return redactSecrets(
    SYSTEM_ERROR_MESSAGES[code]?.(path) ??
      `Unexpected fault: ${getErrorMessage(error)}. Set APEL_LOG_LEVEL=debug to see where.`,
  );
}
