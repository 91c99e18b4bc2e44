import type { Workspace } from '../../../sdk/index.ts';

const SECRET_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
/** A shorter value would also match ordinary words. */
const MIN_SECRET_CHARS = 8;
const SECRET_SHAPES = [
  /\bsk-[\w-]{20,}/g,
  /\b(?:gh[oprsu]_|github_pat_|glpat-|npm_|xox[abprs]-|AIza)[\w-]{20,}/g,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}/g,
  /(?<=\bBearer )[\w.~+/=-]{20,}/gi,
  /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/@]{1,200}(?=@)/g,
  /-----BEGIN [A-Z ]*PRIVATE KEY-----[^]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g,
];

/** Masks the environment's secrets, and text in the shape of a well-known kind of key. */
export function redactor(env: Workspace['env']): (text: string) => string {
  const values = Object.entries(env)
    .flatMap(([name, value = '']) => (SECRET_NAME.test(name) && value.length >= MIN_SECRET_CHARS ? [value] : []))
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .toSorted((a, b) => b.length - a.length);
  const secrets = [...values, ...SECRET_SHAPES];
  return (text) => secrets.reduce<string>((masked, secret) => masked.replaceAll(secret, '[redacted]'), text);
}
