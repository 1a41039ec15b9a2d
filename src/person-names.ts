/**
 * Returns the one spelling under which a person is stored, so that "ann" and "Ann " cannot form a quorum. Slack resolves
 * a member id only in upper case.
 */
export function normalizePersonName(name: string): string {
  return name
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim()
    .replace(/\s+/g, " ")
    .toLowerCase()
    .replace(/(?<=^slack:).+/, (memberId) => memberId.toUpperCase());
}
