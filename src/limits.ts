/** Input size limits. Input over a limit is rejected before any work is done, with an error that names the limit. */
export const LIMITS = {
  requestCharacters: 4_000,
  programCharacters: 50_000,
  candidatesPerUtterance: 500,
  explanationCharacters: 4_000,
  termCharacters: 60,
  nestingDepth: 200,
  /** Table references in one query, with each CTE counted wherever it is read. */
  tableReads: 1_000,
  importBytes: 200 * 2 ** 20,
  /** Parsing YAML takes about a hundred times its size in memory. */
  yamlBytes: 5 * 2 ** 20,
  entriesPerFile: 200_000,
  uploadBytes: 10 * 2 ** 20,
  /** Lower than `entriesPerFile` because the bot cannot handle clicks while it stores an upload. */
  requestsPerUpload: 10_000,
  schedulesPerChannel: 20,
  chatRequestsPerPersonPerDay: 200,
} as const;

/** Returns the error message for a `text` that is longer than `maxLength`, and otherwise undefined. */
export function findLengthError(subject: string, text: string, maxLength: number): string | undefined {
  return text.length > maxLength
    ? `${subject} has ${text.length} characters, and the limit is ${maxLength}.`
    : undefined;
}
