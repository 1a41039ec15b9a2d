import { hashText } from "../../hash.js";
import type { Store } from "../store.js";

export function insertSignOff(store: Store, utterance: number, program: string): void {
  store.run("REPLACE INTO sign_offs (utterance, program_hash) VALUES (?, ?)", utterance, hashText(program));
}

/** A sign-off covers only the program that the owner saw. */
export function hasSignOff(store: Store, utterance: number, program: string): boolean {
  const sql = "SELECT 1 FROM sign_offs WHERE utterance = ? AND program_hash = ?";
  return store.get(sql, utterance, hashText(program)) !== undefined;
}
