// Finds passwords in YAML, JSON, TOML, INI, XML and properties. It reads text rather than parsing it, since a tool
// shows such a file in pieces, and a mask must replace the value as it is written.
import { isCredentialName, URL_PASSWORD } from '../../lib/text/secret-names.ts';
import type { Span } from './spans.ts';
import { isCodeName, isDistinctive, isStock, looksRandom, type Secret } from './values.ts';
import { secretsIn } from './variables.ts';

/** The telling word comes first, so that the search goes from one to the next. The last form is a `name` with its `value`. */
const FIELD =
  /(?:pass|pwd|secret|token|key)(?<=([a-z][\w.-]{0,80}))([\w.-]{0,40})["']?(?:[ \t]*(?:=>|=(?!=)|:(?=[ \t"']))|>(?=[^<\n]{1,500}<\/)|,?\s{1,80}["']?value["']? ?[:=])[ \t]*/gi;
const QUOTED = /"((?:\\.|[^"\\\n]){1,500})"|'([^'\n]{1,500})'|(?<=>)([^<\n]{1,500})(?=<\/)/y;
/** It starts with none of the signs of a list, a mapping, an alias, a tag or a template. */
const LAST_WORD = /(?![[{*&!<|>"'#])[^\s\p{Cc}]{0,500}[^\s\p{Cc},;"'}](?=[ \t]*$|[ \t]+#|\p{Cc}\[)/muy;
/** A field of a connection string or of a mapping on one line, or else several words. */
const OTHER_VALUE = /[^\s,;&"'{[<]{1,500}(?=[,;&"']| *\}| \w+=)|[a-z][\w -]{1,200}\w(?=[ \t]*$|[ \t]+#)/my;
const PAGE_TOKEN = /(next|page|continuation|cursor|sync)[_-]?token$/i;
/** Under these, a word is a setting or names a secret that is kept elsewhere, as in `id-token: write`. */
const NAME_OF_SETTING = /(token|secrets|(existing|pull|tls)[_-]?secret)$/i;
/** A type, a variable's name, a version, a label in any language, a sentence, or text about a password. */
const NO_PASSWORD =
  /^(string|str|text|required|optional|hidden)$|^[A-Z]+(_[A-Z\d]+)+$|^[\^~<>=v]*\d+\.[\dx*]|^[^A-Za-z\d]*$|^[^a-z\d].*\s|\s.*(password|token|secret|key)|^\w+\(.*\)$/;
/** How templates, build tools and frameworks refer to a value that is kept elsewhere. */
const REFERENCE =
  /^[$#]?\{[\w.-]+\}$|^\$_?[a-z][a-z_-]*\d?$|^%env\(|^@[\w.-]+(@|\/\w+)$|^ENV[[.]|^(env:|os\.environ\/)\w+$|^(var|local|data|module)\.[a-z_][\w.]*$/;
/** A tokenizer's marker, a server's address, a route, or a handler as in `users#reset` and `app.cli:main`. */
const OTHER_THING = /^<\|\w+\|>$|^https?:\/\/[\w.-]+(:\d+)?\/?$|^\/[a-z_-]+$|^[a-z_.]+[#:][a-z_]+$/;
/** These name something to do with a password, so they hold a label, a route or a command. */
const NAME_OF_ACTION = /(reset|forgot|change|show|hide)[_-]?password$/i;
/** Under these, words joined as in code are mostly the name of a resource, which other files use too. */
const NAME_OF_RESOURCE = /(secret|key)$/i;
/** A call, an index, a type, a member, a list of further fields, a bundler's name, or a number. */
const EXPRESSION = /[([{<]|^[A-Za-z_]\w*(\.|->)[A-Za-z_]|[,;&][\w-]+=|^[A-Za-z_]{12,}\$\d$|^0x[\da-fA-F]{1,8}$/;
/** A variable or a type that says what it holds, as `Ed25519PrivateKey` does, whose digits make it look generated. */
const TELLING_NAME = /^[A-Za-z_]\w*(_(key|token|secret)|Key|Token|Secret|Array|String)[?!]?$/;

interface Field {
  name: string;
  value: string;
  start: number;
  form: 'quoted' | 'last-word' | 'other';
}

/** The secrets of a config file, where even a plain word after `password:` is one. */
export function secretsInConfigFile(text: string): Secret[] {
  const inUrls = text.includes('://') ? (text.match(URL_PASSWORD) ?? []) : [];
  return [...fieldsIn(text), ...inUrls.map((value) => ({ name: 'url-password', value }))]
    .filter(({ name, value }) => !NAME_OF_SETTING.test(name) || !isCodeName(value))
    .filter(({ name, value }) => /\d/.test(value) || !NAME_OF_ACTION.test(name))
    .flatMap(secretsIn)
    .filter(({ value }) => !isStock(value))
    .map((secret) => ({ ...secret, needsName: secret.needsName === true || couldBeWords(secret) }));
}

function couldBeWords({ name, value }: Secret): boolean {
  return /^[A-Za-z_.-]{1,15}$/.test(value) || (NAME_OF_RESOURCE.test(name) && /^[a-z]+([_.-][a-z]+)+$/.test(value));
}

/** The secrets in text of an unknown kind. It may be source, so a value must look like neither code nor a test's password. */
export function findConfigFields(text: string): Span[] {
  return fieldsIn(text)
    .filter(({ value, form }) => {
      if (form === 'other' || !/\d/.test(value) || /\s/.test(value) || !isDistinctive(value)) return false;
      if (form === 'quoted') return looksRandom(value);
      return !EXPRESSION.test(value) && !TELLING_NAME.test(value) && !isCodeName(value);
    })
    .filter((field) => secretsIn(field).some(({ value, needsName }) => value === field.value && needsName !== true))
    .map(({ name, value, start }) => ({ name, start, end: start + value.length }));
}

function fieldsIn(text: string): Field[] {
  const fields: Field[] = [];
  // A log or a data file repeats a few names very often.
  const isWanted = new Map<string, boolean>();
  for (const { 0: lead, 1: head = '', 2: tail = '', index } of text.matchAll(FIELD)) {
    const name = head + tail;
    if (!isWanted.has(name)) isWanted.set(name, isCredentialName(name) && !PAGE_TOKEN.test(name));
    const found = isWanted.get(name) ? valueAt(text, index + lead.length) : undefined;
    if (found && ![NO_PASSWORD, REFERENCE, OTHER_THING].some((pattern) => pattern.test(found.value)))
      fields.push({ name, ...found });
  }
  return fields;
}

function valueAt(text: string, start: number): Omit<Field, 'name'> | undefined {
  QUOTED.lastIndex = LAST_WORD.lastIndex = OTHER_VALUE.lastIndex = start;
  const [, double, single, element] = QUOTED.exec(text) ?? [];
  const quoted = double ?? single ?? element;
  if (quoted !== undefined) return { value: quoted, start: element === undefined ? start + 1 : start, form: 'quoted' };
  const word = LAST_WORD.exec(text)?.[0];
  if (word !== undefined) return { value: word, start, form: 'last-word' };
  const other = OTHER_VALUE.exec(text)?.[0];
  return other === undefined ? undefined : { value: other, start, form: 'other' };
}
