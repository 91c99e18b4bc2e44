import type { Workspace } from '../../../sdk/index.ts';
import { variable } from '../../routes/endpoint.ts';
import { loginFile } from '../../routes/login-file.ts';
import { readLogin, type Login } from './stored-login.ts';

export const NO_CREDENTIALS = `claw has no API key for Claude. Do one of these:
  - Set ANTHROPIC_API_KEY, or store a key with /login or "claw login". Keys are at https://platform.claude.com/settings/keys
  - Use another provider, with its key stored or in OPENAI_API_KEY or the like: claw --model openai/gpt-5.5
  - Use a local server, such as Ollama or llama.cpp: claw --model ollama/<name>
  - Watch claw fix a failing test with a scripted model, which needs no key: claw demo`;

/** For the Claude API or a gateway. At least one of the key and the token is set. */
export interface Credentials {
  apiKey?: string;
  token?: string;
  /** The variables or the file that they came from. */
  source: string;
  login?: Login;
  isExpiring?: boolean;
}

/** The environment comes before a stored login, which is read afresh because another claw may have changed it. */
export function findCredentials({ env, stateDir }: Workspace): Credentials | undefined {
  const names = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
  const [apiKey, token] = names.map((name) => checkedSecret(variable(env, name), name));
  if (apiKey ?? token) return { apiKey, token, source: names.filter((name) => variable(env, name)).join(' and ') };
  const login = readLogin(stateDir);
  if (login === undefined) return undefined;
  const source = loginFile(stateDir);
  if (login.type === 'api_key') return { apiKey: login.key, source, login };
  return { token: login.accessToken, source, login, isExpiring: Date.now() >= (login.refreshAt ?? Infinity) };
}

/** Refuses what a header cannot carry, without showing it. */
export function checkedSecret<T extends string | undefined>(secret: T, name: string): T {
  if (secret === undefined || /^[ -~]+$/.test(secret)) return secret;
  throw new Error(`${name} holds a line break or another character that no key has. Copy it again.`);
}
