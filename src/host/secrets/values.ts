// Tells secrets from the words and dummies that ordinary source is full of.
import { isSecretName, URL_PASSWORD } from '../../sdk/secret-names.ts';

export interface Variable {
  name: string;
  value: string;
}

const REFERENCE = /^(%\w+%|\$[A-Z_][A-Z\d_]*)$|\$\{\w{1,80}[:}]|^\$\(|\{\{[\w .]{1,80}\}\}/;
const BLANK_TO_FILL =
  /^([<[][\w .-]+[>\]]|[ -/:-@[-`{-~]*|todo)$|x{5}|\*{3}|\.{3}$|(^|[\W_])(your|placeholder|redacted)([\W_]|$)|[\W_]here$/i;
const SETTING = /^(true|false|yes|no|on|off|none|null|undefined|\d{1,3})$/i;
const PATH = /^(~|\.\.?)?\/[\w.@ -]+\/|^(~|\.\.?)\/|^[A-Z]:\\/;
/** What default passwords are made of. */
const STOCK_WORDS =
  /postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbit(mq)?|minio|elastic|docker|pass(w[o0]rd)?|secret|token|key|jwt|api|app|admin|root|user|guest|test(ing)?|dev(elopment)?|prod(uction)?|local|demo|example|sample|dummy|fake|default|change|this|super|foo|bar|my|me|in|db|abc(def)?|qwerty|0?123(4(5(6(7(8(90?)?)?)?)?)?)?/gi;
/** A field of a query or a connection string. */
const FIELD = /(?<=[?&;]|^)([\w-]{1,40})=([^&;\s]+)/g;

const MAX_STOCK_CHARS = 64;
export const MIN_DISTINCTIVE_CHARS = 8;
/** Words alone, or digits alone, need to be this long before they cannot be there by chance. */
const MIN_PLAIN_CHARS = 16;

export function isPlaceholder(value: string): boolean {
  return REFERENCE.test(value) || BLANK_TO_FILL.test(value);
}

/** A default such as `postgres`, `changeme` or `password123`. */
export function isStock(value: string): boolean {
  return (
    value.length <= MAX_STOCK_CHARS && /^\d{0,2}$/.test(value.replaceAll(STOCK_WORDS, '').replaceAll(/[_. !-]/g, ''))
  );
}

/** Whether it changes between digits and letters, or to capitals, as often as generated text does. */
export function looksRandom(text: string): boolean {
  const changes = text.match(/[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  return changes >= Math.max(3, text.length / 5);
}

/** Whether text that equals this value can be taken for it, whatever stands around it. */
export function isDistinctive(value: string): boolean {
  if (value.length < MIN_DISTINCTIVE_CHARS || isStock(value)) return false;
  return value.length >= MIN_PLAIN_CHARS || looksRandom(value) || !/^([A-Za-z_. -]+|\d+)$/.test(value);
}

/** What is secret in a variable: its value if it is named so, and any password or token in a URL. */
export function secretsIn({ name, value }: Variable): Variable[] {
  // A key in base64 may start with a slash too.
  const isPath = PATH.test(value) && !(/^[A-Za-z\d+/=]+$/.test(value) && looksRandom(value));
  const fields = [...value.matchAll(FIELD)].filter(([, field = '']) => isSecretName(field));
  const parts = [...(value.match(URL_PASSWORD) ?? []).flatMap(withDecoded), ...fields.map(([, , part = '']) => part)];
  return [...(isSecretName(name) && !isPath ? [value.trim()] : []), ...parts]
    .filter((secret) => !isPlaceholder(secret) && !SETTING.test(secret))
    .map((secret) => ({ name, value: secret }));
}

function withDecoded(password: string): string[] {
  try {
    return [password, decodeURIComponent(password)];
  } catch {
    return [password];
  }
}
