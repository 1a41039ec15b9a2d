import { UserError } from "../../errors.js";

export type RefusalCode =
  | "foreign-workspace"
  | "missing-permission"
  | "unknown-source"
  | "unknown-request"
  | "unknown-question"
  | "unknown-convention"
  | "not-author"
  | "not-verified"
  | "not-schedule-creator"
  | "schedule-count"
  | "no-model"
  | "request-quota"
  | "upload-size"
  | "upload-count"
  | "no-program"
  | "real-data-closed";

/** A use case was refused. An adapter with its own wording selects it by `code`, and fills in `values`. */
export class RefusalError extends UserError {
  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly values: Record<string, string | number | string[]> = {},
  ) {
    super(message);
  }
}
