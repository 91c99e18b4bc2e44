// Finds what is secret in a variable.
import { isCredentialName, isPublicName, isSecretName, URL_PASSWORD } from '../../lib/text/secret-names.ts';
import { isCodeName, isPath, isPlaceholder, isReference, looksRandom, type Secret, type Variable } from './values.ts';

const SETTING = /^(true|false|yes|no|on|off|none|null|undefined|\d{1,3})$/i;
/** A field of a query, a connection string, JSON or a command line. A colon alone also parts a URL or an ARN. */
const FIELD = /(?<![\w.-])(?:([\w.-]{1,80})(?:=|: |\\?["'] ?: ?)|(--[\w-]{1,80}) (?!-))/g;
/** In quotes of any kind, or up to the next field or the end of an object. */
const FIELD_VALUE =
  /"((?:\\.|[^"\\])*)"|'([^']*)'|\\"([^"]*)\\"|((?:(?:Bearer|Basic) )?(?:\$\{[^${}]*\}|(?!,(?: |[\w.-]{1,80}=)|\}(?![^\s,}]))[^\s&;"'])+)/y;
const DEFAULT_VALUE = /\$\{(\w{1,80}):?[-=]([^${}]+)\}/g;
/** As Go's MySQL driver takes it, with no scheme. */
const DSN_PASSWORD = /(?<=^[\w.-]{1,100}:)\S+(?=@(?:tcp|unix)\()/g;
const URL_USER = /(?<=:\/\/)[\w.~%+=-]{12,}(?=[:@])(?=(?::[^\s/@]{0,200})?@)/g;
const LONG_RUN = /[\w+/-]{20,}=*/g;
const MIN_RANDOM_CHARS = 20;
/** What these name is random too, but source and git's output are full of it. */
const IDENTIFIER_NAME = /(^|_)(id|sha\d*|commit|revision|digest|checksum|address)$/i;

/** Its value if it is named like a secret, and whatever its value marks as one. */
export function secretsIn(variable: Variable): Secret[] {
  const { name, value } = variable;
  const passwords = [...(value.match(URL_PASSWORD) ?? []), ...(value.match(DSN_PASSWORD) ?? [])];
  const tokens = (value.match(URL_USER) ?? []).filter(isGenerated);
  const fields = [variable, ...fieldsIn(value)].filter((field) => isSecretName(field.name) && !isPath(field.value));
  return [
    ...fields.flatMap((field) =>
      literalsIn(field).map((literal) => ({
        value: literal,
        needsName: isReference(literal) || (isCodeName(literal) && !isCredentialName(field.name)),
      })),
    ),
    ...[...passwords, ...tokens]
      .flatMap(withDecoded)
      .flatMap((part) => literalsIn({ name, value: part }))
      .map((literal) => ({ value: literal })),
  ]
    .filter((secret) => !SETTING.test(secret.value))
    .map((secret) => ({ name, ...secret }));
}

/** In a .env file, a long random run is a secret under any name. */
export function secretsInEntry(variable: Variable): Secret[] {
  const isId = IDENTIFIER_NAME.test(variable.name);
  const runs = randomRunsIn(variable).map((run) => ({ ...run, needsName: isId && run.value === variable.value }));
  return [...secretsIn(variable), ...runs];
}

/** The environment is full of hashes and ids, so there a random run counts only in a URL, and in both cases of letters. */
export function secretsInEnvironment(variable: Variable): Secret[] {
  const runs = /^(http|ws)s?:\/\//.test(variable.value) ? randomRunsIn(variable) : [];
  return [...secretsIn(variable), ...runs.filter(({ value }) => /[A-Z]/.test(value) && /[a-z]/.test(value))];
}

function fieldsIn(text: string): Variable[] {
  const fields = Array.from(text.matchAll(DEFAULT_VALUE), ([, name = '', value = '']) => ({ name, value }));
  let done = 0;
  for (const { 0: lead, 1: field, 2: flag, index } of text.matchAll(FIELD)) {
    const name = field ?? flag ?? '';
    if (index < done || !isSecretName(name)) continue;
    const { value, end } = fieldValueAt(text, index + lead.length);
    fields.push({ name, value });
    done = end;
  }
  return fields;
}

function fieldValueAt(text: string, start: number): { value: string; end: number } {
  FIELD_VALUE.lastIndex = start;
  const { 0: all = '', 1: double, 2: single, 3: escaped, 4: bare } = FIELD_VALUE.exec(text) ?? [];
  const value = double ?? single ?? escaped ?? bare ?? '';
  return { value: value.replace(/^(Bearer|Basic)( |%20)/, ''), end: start + all.length };
}

/** The value itself, or what a reference or a placeholder holds besides, as `${TOKEN:-this}` does. */
function literalsIn({ value: written, isLiteral }: Variable): string[] {
  const value = written.trim();
  if (!isPlaceholder(value) || (isLiteral === true && isReference(value))) return [value];
  const defaults = Array.from(value.matchAll(DEFAULT_VALUE), (match) => match[2] ?? '');
  const generated = (value.match(/[A-Za-z\d]{10,}/g) ?? []).filter(isGenerated);
  return [...defaults.filter((each) => !isPlaceholder(each) && !isPath(each)), ...generated];
}

function randomRunsIn({ name, value }: Variable): Variable[] {
  if (isPublicName(name) || isPath(value)) return [];
  return (value.match(LONG_RUN) ?? []).flatMap((run) => {
    // A slash may be part of a key in base64, or lead to one, as in `/v2/key`.
    const parts = run.split('/');
    const isOdd = (part: string): boolean => /[A-Za-z]/.test(part) && !isCodeName(part);
    const key = parts.slice(parts.findIndex(isOdd), parts.findLastIndex(isOdd) + 1).join('/');
    return key.length >= MIN_RANDOM_CHARS && isGenerated(key) ? [{ name, value: key }] : [];
  });
}

/** A name such as `Mixtral-8x7B-v0` looks random too, but comes in short parts. */
function isGenerated(text: string): boolean {
  return looksRandom(text) && /[A-Za-z\d]{10}/.test(text) && /\d|[A-Z]{2}/.test(text);
}

function withDecoded(password: string): string[] {
  try {
    return [password, decodeURIComponent(password)];
  } catch {
    return [password];
  }
}
