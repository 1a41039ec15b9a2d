import type { Session } from "../../../src/application/access/session.js";
import { readSourceSettings } from "../../../src/application/sources/settings.js";
import { findSourceChanges } from "../../../src/application/sources/updates.js";
import { describeRowSecurity } from "../../../src/domains/sql/catalog/summary.js";
import { getErrorMessage } from "../../../src/errors.js";
import type { DoctorFinding } from "../../platform.js";

export async function* diagnoseDataSources(session: Session): AsyncGenerator<DoctorFinding> {
  const databases = session.scope.listSources().filter(({ kind }) => kind !== "regex");
  if (databases.length === 0) {
    yield { level: "note", text: "No database has been added.", remedy: "Run apel source add NAME PATH." };
  }
  for (const { name } of databases) {
    yield* diagnoseDataSource(session, name);
    yield* checkSettingsFile(session, name);
  }
}

function* checkSettingsFile(session: Session, name: string): Generator<DoctorFinding> {
  try {
    readSourceSettings(session, name);
  } catch (error) {
    const text = `The settings of the source ${name} cannot be read. ${getErrorMessage(error)}`;
    yield { level: "fault", text, remedy: `Mend the file, then run apel source refresh ${name}.` };
  }
}

async function* diagnoseDataSource(session: Session, name: string): AsyncGenerator<DoctorFinding> {
  const refreshCommand = `apel source refresh ${name}`;
  try {
    const { changed, definition } = await findSourceChanges(session, name);
    yield changed.length === 0
      ? { level: "ok", text: `The source ${name} can be read, and still has its tables and columns.` }
      : {
          level: "fault",
          text: `The source ${name} has changed: ${changed.join(", ")}.`,
          remedy: `Run ${refreshCommand}.`,
        };
    for (const warning of describeRowSecurity(definition.tables)) {
      const remedy = "If requests are about all rows, connect as a role with BYPASSRLS.";
      yield { level: "note", text: `${name}: ${warning}`, remedy };
    }
  } catch (error) {
    const text = `The source ${name} cannot be read. ${getErrorMessage(error)}`;
    yield { level: "fault", text, remedy: `If it has moved, run ${refreshCommand} PATH.` };
  }
}
