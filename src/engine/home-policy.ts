import type { Store } from "../store/store.js";
import {
  readVerificationSetting,
  VERIFICATION_SETTINGS,
  writeVerificationSetting,
} from "../store/verification-settings.js";
import { DEFAULT_POLICY, type Policy } from "./policy.js";

/**
 * Returns the default policy with `overrides`. `confidence` and `people` belong to the home: an override is stored, and
 * each access reads the store, so that all processes verify by the same values.
 */
export function openHomePolicy(store: Store, overrides: Partial<Policy> = {}): Policy {
  const definedOverrides = Object.entries(overrides).filter(([, value]) => value !== undefined);
  const policy = { ...DEFAULT_POLICY, ...Object.fromEntries(definedOverrides) };
  for (const name of VERIFICATION_SETTINGS) {
    const value = overrides[name];
    if (value !== undefined && value !== readVerificationSetting(store, name))
      writeVerificationSetting(store, name, value);
    Object.defineProperty(policy, name, { get: () => readVerificationSetting(store, name) ?? DEFAULT_POLICY[name] });
  }
  return policy;
}
