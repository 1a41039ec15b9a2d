import { type KeyObject, sign } from "node:crypto";

/** Snowflake and Google both accept at most an hour. */
const LIFETIME_SECONDS = 3_000;

/** Returns a JSON Web Token with `claims`, signed with RS256 and valid from now. */
export function signJwt(claims: object, privateKey: KeyObject): string {
  const iat = Math.floor(Date.now() / 1000);
  const content = [
    { alg: "RS256", typ: "JWT" },
    { ...claims, iat, exp: iat + LIFETIME_SECONDS },
  ]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${content}.${sign("sha256", Buffer.from(content), privateKey).toString("base64url")}`;
}
