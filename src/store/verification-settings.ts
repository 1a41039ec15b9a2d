import type { Store } from "./store.js";

/** The names of the policy's fields that belong to the home. They are stored, so they must not be renamed. */
export const VERIFICATION_SETTINGS = ["confidence", "people"] as const;

type VerificationSetting = (typeof VERIFICATION_SETTINGS)[number];

export function readVerificationSetting(store: Store, name: VerificationSetting): number | undefined {
  return store.get<{ value: number }>("SELECT value FROM verification_settings WHERE name = ?", name)?.value;
}

export function writeVerificationSetting(store: Store, name: VerificationSetting, value: number): void {
  store.run("REPLACE INTO verification_settings VALUES (?, ?)", name, value);
}
