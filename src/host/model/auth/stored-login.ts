import fs from 'node:fs';
import * as z from 'zod';
import { codeOf } from '../../../lib/errors.ts';
import { loginFile } from '../../routes/login-file.ts';

export interface OAuthLogin {
  type: 'oauth';
  accessToken: string;
  refreshToken?: string;
  /** In milliseconds since 1970. */
  refreshAt?: number;
  /** Kept with the tokens, so that no later setting can send them to another server. */
  tokenUrl: string;
  clientId: string;
}

export interface KeyLogin {
  type: 'api_key';
  key: string;
  /** The one server that a named provider's key may go to. Another project may use the same name for another. */
  origin?: string;
}

export type Login = KeyLogin | OAuthLogin;

/** Built on use: most runs have their key in the environment. */
let fileSchema: z.ZodType<{ version: 1; login: Login }> | undefined;

function parseLogin(text: string): Login {
  fileSchema ??= z.object({
    version: z.literal(1),
    login: z.union([
      z.object({ type: z.literal('api_key'), key: z.string(), origin: z.string().optional() }),
      z.object({
        type: z.literal('oauth'),
        accessToken: z.string(),
        refreshToken: z.string().optional(),
        refreshAt: z.number().optional(),
        tokenUrl: z.string(),
        clientId: z.string(),
      }),
    ]),
  });
  return fileSchema.parse(JSON.parse(text)).login;
}

export function readLogin(stateDir: string, provider?: string): Login | undefined {
  const file = loginFile(stateDir, provider);
  try {
    return parseLogin(new TextDecoder().decode(fs.readFileSync(file)));
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    // A parser's message would quote the secret.
    const command = `claw login ${provider ?? ''}`.trim();
    throw new Error(`${file} ${code ? `cannot be read (${code})` : 'is damaged'}. Run "${command}" to replace it.`);
  }
}
