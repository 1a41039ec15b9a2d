import type { Session } from "../../../src/application/access/session.js";
import { findStoreCorruption } from "../../../src/application/maintenance.js";
import type { DoctorFinding } from "../../platform.js";

export function checkStoreIntegrity(session: Session): DoctorFinding {
  const damage = findStoreCorruption(session);
  if (damage === undefined) return { level: "ok", text: "The home's database is sound." };
  const text = `The home's database is damaged: ${damage}.`;
  return { level: "fault", text, remedy: "Stop the bot, move the home away, and put a backup in its place." };
}
