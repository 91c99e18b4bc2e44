import path from 'node:path';

export function loginFile(stateDir: string, provider = 'anthropic'): string {
  return path.join(stateDir, provider === 'anthropic' ? 'credentials.json' : `credentials.${provider}.json`);
}
