import fs from 'node:fs/promises';
import { lock } from 'proper-lockfile';
import { loginFile, type Login } from './stored-login.ts';

/** A holder that died is taken over after this long. A living one keeps its lock fresh. */
const STALE_LOCK_MS = 10_000;

/**
 * Replaces the stored login with what `change` gives, or removes it for undefined. One claw at a time may do so:
 * a refresh token is good for one use, and a refresh must not undo a logout.
 */
export async function changeLogin(stateDir: string, change: () => Promise<Login | undefined>): Promise<void> {
  const file = loginFile(stateDir);
  await fs.mkdir(stateDir, { recursive: true, mode: 0o700 });
  const release = await lock(file, {
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: { retries: 450, factor: 1, minTimeout: 100 },
    // By default this would crash the process. The tokens in hand are still the newest, so they are saved.
    onCompromised: () => {},
  });
  try {
    const login = await change();
    await (login === undefined ? fs.rm(file, { force: true }) : save(file, login));
  } finally {
    await release().catch(() => {});
  }
}

async function save(file: string, login: Login): Promise<void> {
  const draft = `${file}.new`;
  await fs.rm(draft, { force: true });
  await fs.writeFile(draft, `${JSON.stringify({ version: 1, login }, null, 2)}\n`, { mode: 0o600, flush: true });
  await fs.rename(draft, file);
}
