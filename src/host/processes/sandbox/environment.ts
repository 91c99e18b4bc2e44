import path from 'node:path';
import type { Environment } from '../environment.ts';

/** Caches in the home folder cannot be written, and these tools fail without one. */
const CACHE_VARIABLES = {
  npm_config_cache: 'npm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-berry',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  GOCACHE: 'go',
};

export function tempVariables(temp: string | undefined): Environment {
  if (temp === undefined) return {};
  const caches = Object.entries(CACHE_VARIABLES).map(
    ([name, folder]) => [name, path.join(temp, '.cache', folder)] as const,
  );
  // npm's look for a newer npm would put a question about its registry to the user.
  return { TMPDIR: temp, npm_config_update_notifier: 'false', ...Object.fromEntries(caches) };
}
