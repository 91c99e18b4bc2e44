import { isSecretName, URL_PASSWORD } from '../../../lib/text/secret-names.ts';
import type { Host } from '../../../sdk/index.ts';

/** A shorter value would also match ordinary words. */
const MIN_SECRET_CHARS = 8;
const LIKELY_SECRETS = [URL_PASSWORD, /\bsk-[\w-]{20,}|(?<=\bBearer )[\w.~+/=-]{20,}/gi];

/** An export is for sharing, so beyond what the session masks it hides whatever might be a secret, unmasked names too. */
export function redactor({ secrets, workspace }: Host): (text: string) => string {
  const values = Object.entries(workspace.env)
    .flatMap(([name, value = '']) => (isSecretName(name) && value.length >= MIN_SECRET_CHARS ? [value] : []))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .toSorted((a, b) => b.length - a.length);
  const more = [...values, ...LIKELY_SECRETS];
  return (text) => more.reduce<string>((masked, secret) => masked.replaceAll(secret, '[redacted]'), secrets.mask(text));
}
