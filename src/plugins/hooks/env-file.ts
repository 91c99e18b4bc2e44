import fs from 'node:fs';
import path from 'node:path';
import { randomId } from '../../lib/random-id.ts';
import type { Host } from '../../sdk/index.ts';

/** Lends a SessionStart script its `CLAUDE_ENV_FILE`. Bash runs what the script wrote there before each later command. */
export async function withEnvFile<T>(key: string, host: Host, run: (file: string) => Promise<T>): Promise<T> {
  const file = path.join(host.workspace.projectStateDir, `env-${randomId()}.sh`);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, '', { mode: 0o600 });
  try {
    const result = await run(file);
    const script = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
    if (script !== '') host.shell.setStartup(key, script);
    return result;
  } finally {
    fs.rmSync(file, { force: true });
  }
}
