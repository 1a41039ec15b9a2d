import { forgetPerson } from "../../../../src/application/maintenance.js";
import { withExistingHome } from "../../application.js";
import { printNotice } from "../../output.js";
import { getHomePath } from "../../settings/environment.js";

export async function runForgetCommand(person: string): Promise<void> {
  const answerCount = await withExistingHome((session) => forgetPerson(session, person));
  printNotice(
    answerCount > 0
      ? `Forgot ${person}. Answers kept under a random name: ${answerCount}.`
      : `Nothing is held under "${person}" in ${getHomePath()} now. No answers had that name. If some should have, check its ` +
          'spelling: names look like "slack:U024BE7LH".',
  );
}
