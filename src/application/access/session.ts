import type { Engine } from "../../engine/api.js";
import { normalizePersonName } from "../../person-names.js";
import { type Actor, type Permission, ROLE_PERMISSIONS } from "./actor.js";
import { RefusalError } from "./refusal.js";
import { Scope } from "./scope.js";

/** One actor's access to a home. Every use case takes a session as its first argument. */
export class Session {
  readonly person: string;
  readonly scope: Scope;
  readonly #engine: Engine;

  constructor(
    engine: Engine,
    readonly actor: Actor,
    readonly clock: () => number = Date.now,
  ) {
    this.#engine = engine;
    this.person = normalizePersonName(actor.person);
    this.scope = new Scope(engine, actor.role === "operator" ? undefined : actor.channel);
  }

  hasPermission(permission: Permission): boolean {
    return ROLE_PERMISSIONS[this.actor.role].includes(permission);
  }

  assertPermission(permission: Permission): void {
    if (!this.hasPermission(permission))
      throw new RefusalError("missing-permission", `The role ${this.actor.role} lacks the permission ${permission}.`);
  }

  /** For use cases only. This is their one way to the engine, so none can omit the check. */
  authorize(permission: Permission): Engine {
    this.assertPermission(permission);
    return this.#engine;
  }
}
