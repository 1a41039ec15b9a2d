import { randomUUID } from "node:crypto";
import type { Store } from "./store.js";

/** A lease expires if it is not renewed for this long. Leases use `Date.now()`, not the engine's `clock`. */
export const LEASE_DURATION_MS = 30_000;

export interface Lease {
  name: string;
  token: string;
}

export function getUtteranceLeaseName(utterance: number): string {
  return `utterance ${utterance}`;
}

export function tryAcquireLease(store: Store, name: string): Lease | undefined {
  const token = randomUUID();
  const { changes } = store.run(
    `INSERT INTO leases (name, token, pid, expires) VALUES (@name, @token, @pid, @now + ${LEASE_DURATION_MS})
     ON CONFLICT DO UPDATE SET token = @token, pid = @pid, expires = excluded.expires WHERE expires < @now`,
    { name, token, pid: process.pid, now: Date.now() },
  );
  return changes > 0 ? { name, token } : undefined;
}

/** Returns false if the lease was revoked or taken over. The holder must then discard its results. */
export function renewLease(store: Store, { name, token }: Lease): boolean {
  return (
    store.run("UPDATE leases SET expires = ? WHERE name = ? AND token = ?", Date.now() + LEASE_DURATION_MS, name, token)
      .changes > 0
  );
}

export function isLeaseHeld(store: Store, { name, token }: Lease): boolean {
  return store.get("SELECT 1 FROM leases WHERE name = ? AND token = ?", name, token) !== undefined;
}

export function releaseLease(store: Store, { name, token }: Lease): void {
  store.run("DELETE FROM leases WHERE name = ? AND token = ?", name, token);
}

export function revokeLease(store: Store, name: string): void {
  store.run("DELETE FROM leases WHERE name = ?", name);
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Revokes the leases of processes that have exited, so that a restarted bot need not wait for them to expire. */
export function revokeOrphanedLeases(store: Store): void {
  for (const { pid } of store.all<{ pid: number }>("SELECT DISTINCT pid FROM leases")) {
    if (!isProcessRunning(pid)) store.run("DELETE FROM leases WHERE pid = ?", pid);
  }
}
