import type { JsonObject } from '../../sdk/index.ts';
import { UsageError } from './usage-error.ts';

export interface EntryWords {
  /** A URL, or a command and its arguments. */
  target: string[];
  transport?: string;
  env?: string[];
  headers?: string[];
  clientId?: string;
  callbackPort?: number;
}

/** The settings entry that a `claw mcp add` command line describes. */
export function serverEntry({ target, transport, env, headers, clientId, callbackPort }: EntryWords): JsonObject {
  const [first = '', ...args] = target;
  const isUrl = /^https?:\/\//i.test(first);
  const type = transport ?? (isUrl ? 'http' : 'stdio');
  const oauth = (clientId ?? callbackPort) === undefined ? undefined : { clientId, callbackPort };
  if (type === 'stdio') {
    if (isUrl) throw new UsageError('A URL needs --transport http or sse.');
    if (headers ?? oauth)
      throw new UsageError('--header, --client-id and --callback-port are for a server with a URL.');
    return defined({ type, command: first, args, env: pairs('--env', env, '=') });
  }
  if (!isUrl && !first.startsWith('${'))
    throw new UsageError(`"${first}" is not a URL that starts with http:// or https://.`);
  if (args.length > 0 || env)
    throw new UsageError('A server with a URL takes no arguments and no --env. Use --header.');
  return defined({ type, url: first, headers: pairs('--header', headers, ':'), oauth: oauth && defined(oauth) });
}

function defined(object: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined));
}

function pairs(flag: string, words: string[] | undefined, separator: '=' | ':'): JsonObject | undefined {
  const entries = words?.map((word): [string, string] => {
    const at = word.indexOf(separator);
    // The word is not repeated, since it may be a key.
    if (at < 1) throw new UsageError(`${flag} takes NAME${separator}value.`);
    const value = word.slice(at + 1);
    return [word.slice(0, at).trim(), separator === ':' ? value.trim() : value];
  });
  return entries && Object.fromEntries(entries);
}
