import type { Settings, Workspace } from '../../sdk/index.ts';

export type Env = Workspace['env'];

/** Where the requests go for a model whose name has no provider. A cloud's SDK works out its own URL. */
export type Endpoint =
  | { provider: 'anthropic' | 'gateway'; baseUrl: string }
  | { provider: 'bedrock' | 'vertex' | 'foundry'; baseUrl?: undefined };

const ANTHROPIC_URL = 'https://api.anthropic.com';
const CLOUDS = ['bedrock', 'vertex', 'foundry'] as const;

/** A variable without the blanks that pasting leaves. An empty one counts as unset. */
export function variable(env: Env, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

export function isSwitchedOn(env: Env, name: string): boolean {
  return /^(1|true|yes|on)$/i.test(variable(env, name) ?? '');
}

export function chooseEndpoint(env: Env, settings: Settings): Endpoint {
  const cloud = CLOUDS.find((name) => isSwitchedOn(env, `CLAUDE_CODE_USE_${name.toUpperCase()}`));
  if (cloud !== undefined) return { provider: cloud };
  // Servers often publish their address with the `/v1` that the request adds.
  const baseUrl = (settings.baseUrl ?? ANTHROPIC_URL).replace(/(\/v1(\/messages)?)?\/*$/, '');
  return { provider: baseUrl === ANTHROPIC_URL ? 'anthropic' : 'gateway', baseUrl };
}

export function awsRegion(env: Env): string {
  return variable(env, 'AWS_REGION') ?? variable(env, 'AWS_DEFAULT_REGION') ?? 'us-east-1';
}

/** `ANTHROPIC_CUSTOM_HEADERS` holds one `Name: value` a line. */
export function customHeaders(env: Env): Record<string, string> {
  const lines = (env.ANTHROPIC_CUSTOM_HEADERS ?? '').matchAll(/^[ \t]*([\w-]+)[ \t]*:(.*)$/gm);
  return Object.fromEntries(lines.map(([, name = '', value = '']) => [name.toLowerCase(), value.trim()]));
}
