// Toolchains need to write their caches, and what a command writes must not reach the person's own.
import fs from 'node:fs';
import path from 'node:path';
import { permits } from '../../lib/files/disk.ts';
import { isInside, realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';
import type { CleanupProcess } from '../processes/cleanup-process.ts';
import type { Environment } from '../processes/environment.ts';
import { findProgram } from '../processes/programs.ts';
import { removalScript } from '../processes/run-folder.ts';

const KEPT_DAYS = 30;
/** A sandbox has its own of these. An overlay there would show the host's, and a project's file can name a store. */
const SANDBOX_OWNED = ['/dev', '/proc'];
const PNPM_STORE_SETTING = /^\s*"?store-?dir"? *[:=] *["']?(.+?)(\/v\d+)?["']?,? *\r?$/im;

/** The variable that moves a cache, and where the cache is. One that `holdsMore`, such as settings, is not replaced. */
type Cache = [variable: string, folder: string, holdsMore?: true];

function knownCaches({ env, home }: Workspace): Cache[] {
  const at = (variable: string, usual: string, holdsMore?: true): Cache => {
    return [variable, path.resolve(home, env[variable] || usual), holdsMore];
  };
  const cache = process.platform === 'darwin' ? 'Library/Caches' : env.XDG_CACHE_HOME || '.cache';
  return [
    at('XDG_CACHE_HOME', '.cache', true),
    at('npm_config_cache', env.NPM_CONFIG_CACHE || '.npm'),
    at('YARN_CACHE_FOLDER', `${cache}/yarn`),
    at('YARN_GLOBAL_FOLDER', env.XDG_DATA_HOME ? `${env.XDG_DATA_HOME}/yarn/berry` : '.yarn/berry'),
    at('BUN_INSTALL_CACHE_DIR', '.bun/install/cache'),
    at('PIP_CACHE_DIR', `${cache}/pip`),
    at('UV_CACHE_DIR', `${env.XDG_CACHE_HOME || '.cache'}/uv`),
    at('UV_PYTHON_INSTALL_DIR', `${env.XDG_DATA_HOME || '.local/share'}/uv/python`, true),
    at('UV_TOOL_DIR', `${env.XDG_DATA_HOME || '.local/share'}/uv/tools`, true),
    at('GOCACHE', `${cache}/go-build`),
    ['GOPATH', path.resolve(home, env.GOPATH?.split(':')[0] || 'go', 'pkg'), true],
    ...(env.GOMODCACHE ? [at('GOMODCACHE', '', true)] : []),
    at('CARGO_HOME', '.cargo', true),
    at('MAVEN_USER_HOME', '.m2', true),
    at('GRADLE_USER_HOME', '.gradle', true),
    at('CCACHE_DIR', statOf(`${home}/.ccache`) ? '.ccache' : `${cache}/ccache`),
    at('PRE_COMMIT_HOME', `${env.XDG_CACHE_HOME || '.cache'}/pre-commit`, true),
  ];
}

/** pnpm refuses a `node_modules` that another store filled, so its store must stay at the path that the person's uses. */
function pnpmStore(workspace: Workspace): { folders: string[]; env: Environment } {
  const { env, home, root } = workspace;
  if (!statOf(`${root}/pnpm-lock.yaml`) && !findProgram('pnpm', workspace)) return { folders: [], env: {} };
  const data = env.XDG_DATA_HOME || (process.platform === 'darwin' ? 'Library' : '.local/share');
  const pnpmHome = path.resolve(home, env.PNPM_HOME || `${data}/pnpm`);
  const config = path.resolve(home, env.XDG_CONFIG_HOME || '.config', 'pnpm');
  const named = [
    `${root}/node_modules/.modules.yaml`,
    `${root}/pnpm-workspace.yaml`,
    `${root}/.npmrc`,
    `${home}/.npmrc`,
    `${config}/rc`,
    `${config}/config.yaml`,
  ]
    .filter((file) => statOf(file)?.isFile() && permits(fs.constants.R_OK, file))
    .map((file) => PNPM_STORE_SETTING.exec(fs.readFileSync(file, 'utf8'))?.[1])
    .find(Boolean);
  const store = resolvePath(env.npm_config_store_dir || named || `${pnpmHome}/store`, { cwd: root, home });
  // An overlay needs a folder to lie on.
  if (statOf(`${root}/package.json`) && isInside(store, pnpmHome) && permits(fs.constants.W_OK, home))
    fs.mkdirSync(pnpmHome, { recursive: true });
  // Unless told, pnpm picks a store on the project's own mount. Before version 11 it reads npm's variable, of which npm warns.
  const usesNpm = statOf(`${root}/package-lock.json`) && !statOf(`${root}/pnpm-lock.yaml`);
  return {
    folders: [pnpmHome, store],
    env: { pnpm_config_store_dir: store, ...(!usesNpm && { npm_config_store_dir: store }) },
  };
}

/**
 * Gives each cache that lies outside the `writable` folders an overlay, if `canOverlay`, or else a new place in `privateFolder`.
 * It returns the folders to overlay, and the variables that name the new places.
 */
export function planCaches(
  workspace: Workspace,
  writable: readonly string[],
  privateFolder: string,
  canOverlay: boolean,
): { overlays: string[]; env: Environment } {
  const pnpm = writable.length > 0 ? pnpmStore(workspace) : { folders: [], env: {} };
  // npm's look for a newer npm would put a question about its registry to the user.
  const env: Environment = { npm_config_update_notifier: 'false', ...pnpm.env };
  const overlays: string[] = [];
  const isOpen = (folder: string): boolean =>
    [...SANDBOX_OWNED, ...writable, ...overlays].some((top) => isInside(folder, top));
  for (const [variable, written, holdsMore] of [
    ...knownCaches(workspace),
    ...pnpm.folders.map((folder): Cache => ['', folder]),
  ]) {
    const folder = realPath(written);
    const exists = statOf(folder)?.isDirectory();
    if (isOpen(folder)) continue;
    if (exists && canOverlay && !isInside(workspace.home, folder)) overlays.push(folder);
    else if (variable && !(exists && holdsMore)) env[variable] = path.join(privateFolder, variable.toLowerCase());
  }
  if (env.MAVEN_USER_HOME)
    env.MAVEN_OPTS = `-Dmaven.repo.local=${env.MAVEN_USER_HOME}/repository ${workspace.env.MAVEN_OPTS ?? ''}`.trim();
  // Gradle would hand the build to a daemon of the person's, which runs outside the sandbox.
  if (overlays.some((folder) => statOf(`${folder}/daemon`)))
    env.GRADLE_OPTS = `${workspace.env.GRADLE_OPTS ?? ''} -Dorg.gradle.daemon.registry.base=/dev/shm/gradle`.trim();
  return { overlays, env };
}

/** The person's caches that a sandbox with no overlays still reads, since they are not replaced. */
export function unreplacedCaches(workspace: Workspace): string[] {
  const folders = knownCaches(workspace).flatMap(([, folder, holdsMore]) => (holdsMore ? realPath(folder) : []));
  return [...new Set(folders)].filter((folder) => statOf(folder)?.isDirectory());
}

/** Keeps what the project's commands have downloaded, from one session to the next. */
export function cacheHome({ stateDir, projectStateDir }: Workspace): string {
  return path.join(stateDir, 'caches', path.basename(projectStateDir));
}

/** Returns the folder for the caches that have no overlay, and removes those of projects that have long been unused. */
export function openCacheHome(workspace: Workspace, cleanup: CleanupProcess): string {
  const home = cacheHome(workspace);
  fs.mkdirSync(path.join(home, 'private'), { recursive: true, mode: 0o700 });
  fs.utimesSync(home, new Date(), new Date());
  const old = fs
    .readdirSync(path.dirname(home))
    .map((name) => path.join(path.dirname(home), name))
    .filter((folder) => Date.now() - (statOf(folder)?.mtimeMs ?? 0) > KEPT_DAYS * 86_400_000);
  if (old.length > 0) void cleanup.run(removalScript(...old));
  return path.join(home, 'private');
}
