/** An error that the user can fix. Its message names the cause and the next step, and is safe to show anywhere. */
export class UserError extends Error {
  override name = "UserError";
}

/** A source's server or file could not be queried. That says nothing about the query, which may be tried again later. */
export class SourceUnavailableError extends UserError {}

/** For a call whose every `UserError` is a failure of the source. */
export function rethrowAsSourceUnavailable(error: unknown): never {
  throw error instanceof UserError ? new SourceUnavailableError(error.message) : error;
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
