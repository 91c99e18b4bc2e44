/** A word that names a secret wherever it stands, as in `SECRET_KEY_BASE` or `PGPASSWORD`. */
const SECRET_WORD =
  /^(key|pass|pw|salt|creds|(api|access|private)key|\w*(token|secret|passw(or)?d|passphrase|credential)|secrets|credentials)$/;
/** These name one only at the end: `NPM_AUTH` does, and `AUTH_PROVIDER` does not. */
const SECRET_LAST_WORD = /^(auth|authorization|cookie|dsn|pat|pin|pwd|keys|webhook)$/;
/** A name that ends in one of these says something about a secret, as `TOKEN_URL` does. */
const DESCRIPTIVE_LAST_WORD =
  /^(id|name|user|username|url|uri|host|endpoint|domain|port|email|region|arn|project|vault|bucket|table|namespace|mode|method|strategy|policy|scopes?|field|file|path|dir|store|header|prefix|type|format|algorithm|provider|issuer|audience|version|enabled|length|size|rounds|limit|ttl|timeout|expiry|expiration|lifetime|in|ms|seconds|minutes|hours|days)$/;
const NEVER_SECRET = /^git_config_key_|public|publishable|(cache|sort|partition|foreign|routing|project)[_.-]?key/i;

/** The password in a URL. */
export const URL_PASSWORD: RegExp = /(?<=:\/\/[^\s:/@]{0,100}:)[^\s/]{1,200}(?=@)/g;

/** Whether a variable, header or setting is named like a secret, in any of the usual ways to join words. */
export function isSecretName(name: string): boolean {
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
  const last = words.at(-1) ?? '';
  if (name === 'PWD' || NEVER_SECRET.test(name) || DESCRIPTIVE_LAST_WORD.test(last)) return false;
  return SECRET_LAST_WORD.test(last) || words.some((word) => SECRET_WORD.test(word));
}
