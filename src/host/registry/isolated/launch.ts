import type { Access } from '../../../sdk/index.ts';
import type { CallerContext } from '../../workers/call-link.ts';
import { CrashError } from '../../workers/crash-error.ts';
import type { WorkerResult } from '../../workers/task.ts';
import type { RegistryServices } from '../contract.ts';
import { PluginProcess, type PluginIdentity } from './plugin-process.ts';
import { spawnPluginProcess } from './spawn.ts';

const IMPORT_SECONDS = 10;
/** An idle process ends. A confined writer ends soon, since its sandbox guards only the files that it started with. */
const IDLE_MS = { 'read-only': 300_000, 'workspace-write': 15_000, 'danger-full-access': 300_000 };

/** Starts a process and imports the plugin in it. A process that cannot do that, or not in time, is stopped. */
export async function launch(
  services: RegistryServices,
  plugin: PluginIdentity,
  access: Access,
  options: { kind: 'load' | 'read'; signal: AbortSignal },
): Promise<{ process: PluginProcess; result: WorkerResult }> {
  const idleMs = IDLE_MS[access.requiredPermission];
  const process = new PluginProcess(await spawnPluginProcess(services, access, plugin.code.file), plugin, idleMs);
  const timer = setTimeout(
    () => process.stop(`failed at import: it took over ${IMPORT_SECONDS} s`),
    IMPORT_SECONDS * 1000,
  );
  const stop = (): void => process.stop('was stopped');
  options.signal.addEventListener('abort', stop);
  try {
    return { process, result: await process.run({ kind: options.kind }, importContext(services, options.signal)) };
  } catch (error) {
    stop();
    await process.ended;
    // Not a ProcessDeath, for which calls are tried again.
    throw error instanceof CrashError ? new CrashError(error.message) : error;
  } finally {
    clearTimeout(timer);
    options.signal.removeEventListener('abort', stop);
  }
}

/** Code that runs at import is given no context, so a request for one is refused. */
function importContext({ workspace: { cwd, root, home } }: RegistryServices, signal: AbortSignal): CallerContext {
  const refuse = (): Promise<never> => Promise.reject(new Error('No call is running.'));
  return {
    cwd,
    root,
    home,
    signal,
    options: {},
    exec: refuse,
    ask: refuse,
    state: { get: refuse, set: refuse },
    progress() {},
  };
}
