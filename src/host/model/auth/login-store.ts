import fs from 'node:fs/promises';
import { withFileLock } from '../../../lib/files/file-lock.ts';
import { loginFile } from '../../routes/login-file.ts';
import { type Login } from './stored-login.ts';

/**
 * Replaces the stored login with what `change` gives, or removes it for undefined. One claw at a time may do so:
 * a refresh token is good for one use, and a refresh must not undo a logout.
 */
export async function changeLogin(
  stateDir: string,
  change: () => Promise<Login | undefined>,
  provider?: string,
): Promise<void> {
  const file = loginFile(stateDir, provider);
  await withFileLock(file, async () => {
    const login = await change();
    await (login === undefined ? fs.rm(file, { force: true }) : save(file, login));
  });
}

async function save(file: string, login: Login): Promise<void> {
  const draft = `${file}.new`;
  await fs.rm(draft, { force: true });
  await fs.writeFile(draft, `${JSON.stringify({ version: 1, login }, null, 2)}\n`, { mode: 0o600, flush: true });
  await fs.rename(draft, file);
}
