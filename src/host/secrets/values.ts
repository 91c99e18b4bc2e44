// Tells secrets from the words and dummies that ordinary source is full of.

export interface Variable {
  name: string;
  value: string;
  /** It stood in single quotes, where a `$` is only a character. */
  isLiteral?: boolean;
}

export interface Secret {
  name: string;
  value: string;
  /** Source may hold the same text for another reason, so it counts only after its name. */
  needsName?: boolean;
}

const REFERENCE = /^%\w+%$|\$\{\w{1,80}[:}=-]|^\$\(|\{\{[\w .]{1,80}\}\}/;
const BLANK_TO_FILL =
  /^([<[][\w .-]+[>\]]|[ -/:-@[-`{-~]*|todo)$|x{5}|\*{3}|\.{3}$|(^|[\W_])(your|placeholder|redacted)([\W_]|$)|[\W_]here$/i;
const PATH = /^(~|\.\.?)?\/[\w.@ -]+\/|^(~|\.\.?)\/|^[A-Z]:\\/;
const KEY_FILE =
  /^[\w./@-]+\.(json|pem|key|crt|cer|der|pub|p8|p12|pfx|ppk|jks|keystore|keytab|gpg|asc|txt|ya?ml|toml|ini|xml)$/;
/** What default passwords are made of. */
const STOCK_WORDS =
  /postgres(ql)?|mysql|mariadb|mongo(db)?|redis|rabbit(mq)?|minio|elastic|docker|pass(w[o0]rd)?|secret|token|key|jwt|api|app|admin|root|user|guest|test(ing)?|dev(elopment)?|prod(uction)?|local|demo|example|sample|dummy|fake|default|change|this|super|foo|bar|my|me|in|db|abc(def)?|qwerty|0?123(4(5(6(7(8(90?)?)?)?)?)?)?/gi;

const MAX_STOCK_CHARS = 64;
export const MIN_DISTINCTIVE_CHARS = 8;
/** Words alone, or digits alone, need to be this long before they cannot be there by chance. */
const MIN_PLAIN_CHARS = 16;

export function isPlaceholder(value: string): boolean {
  return isReference(value) || BLANK_TO_FILL.test(value);
}

export function isReference(value: string): boolean {
  return REFERENCE.test(value) || (/^\$[A-Z_][A-Z\d_]*$/.test(value) && isCodeName(value.slice(1)));
}

export function isPath(value: string): boolean {
  // A key in base64 may start with a slash too.
  return KEY_FILE.test(value) || (PATH.test(value) && !(/^[A-Za-z\d+/=]+$/.test(value) && looksRandom(value)));
}

/** Words joined as code joins them, such as `userStore`, `uploads/images` or `argon2id`. */
export function isCodeName(value: string): boolean {
  return /^[A-Za-z_][\w./:-]*$/.test(value) && !/[a-z]{16}|[A-Z]{16}|\d{4}/.test(value) && !looksRandom(value);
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
