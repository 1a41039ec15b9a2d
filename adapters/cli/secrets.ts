/** Names no product, so that a new dialect's credentials are covered. A suffix such as a server's name may follow. */
const SECRET_SETTING_PATTERN = /(TOKEN|KEY|SECRET|PASSWORD|PASSPHRASE)$|_(PWD|TOKEN)(_|$)/;
const URL_PASSWORD_PATTERN = /(:\/\/[^\s/:@"]*:)[^\s/"]+@/g;
// Local model servers accept placeholder keys such as "ollama", which also occur in ordinary text.
const MIN_SECRET_LENGTH = 8;

/**
 * Replaces URL passwords and the values of secret settings in `text`. Applied to every log line and error, because
 * libraries include tokens and connection strings in their errors.
 */
export function redactSecrets(text: string): string {
  let redacted = text.replace(URL_PASSWORD_PATTERN, "$1[secret]@");
  for (const [name, value = ""] of Object.entries(process.env)) {
    if (value.length >= MIN_SECRET_LENGTH && SECRET_SETTING_PATTERN.test(name))
      redacted = redacted.replaceAll(value, "[secret]");
  }
  return redacted;
}
