import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { statOf } from '../../../lib/files/paths.ts';
import { readSealed, writeSealed } from '../../../lib/files/sealed-file.ts';
import { buildId } from '../../../lib/installation.ts';
import type { FileDigests, HookEvent } from '../../../sdk/index.ts';
import { entryFileOf } from '../../config/plugin-files.ts';
import type { PluginHostServices } from '../contract.ts';
import type { ThirdPartyPlugin } from '../isolated/isolated-plugin.ts';
import { KnownStallError, StalledImportError } from '../isolated/stalled-import.ts';
import { digestOf } from '../pool/digest.ts';
import type { PluginReading } from '../pool/task.ts';

const MAX_SOURCE_BYTES = 16 * 2 ** 20;
/** Each reading takes a process. */
const readSome = pLimit(4);

/** How the last import went, and the files that it depended on. */
interface LastImport extends Partial<PluginReading> {
  file: string;
  /** The hooks of the last version that loaded. */
  hooks: HookEvent[] | undefined;
}

/** A plugin that is named by its path. Its code runs only if a file of it has changed since it was last read. */
export async function localPlugin(
  services: PluginHostServices,
  source: string,
  trusted: FileDigests,
  signal: AbortSignal,
): Promise<ThirdPartyPlugin> {
  const file = entryFileOf(source);
  const cacheFile = cacheFileOf(services, source);
  async function read(): Promise<PluginReading> {
    const { readPlugin } = await import('../isolated/read-plugin.ts');
    try {
      const reading = await readSome(() => readPlugin(services, file, signal, trusted));
      remember(cacheFile, { file, hooks: reading.description.hooks, ...reading });
      return reading;
    } catch (error) {
      const digests = error instanceof StalledImportError ? error.digests : undefined;
      if (!signal.aborted) remember(cacheFile, { file, hooks: lastHooks(services, source), digests });
      throw error;
    }
  }

  const last = readSealed(cacheFile) as LastImport | undefined;
  const reading = last?.file === file && isCurrent(last) ? last : await read();
  const { description, snapshot = {}, digests } = reading;
  if (description === undefined) throw new KnownStallError(read);
  return { description, code: { file, snapshot, trusted }, revision: digestOf(JSON.stringify([digests, trusted])) };
}

/** The hooks that a plugin had when it last loaded, whatever its files hold now. */
export function lastHooks(services: PluginHostServices, source: string): HookEvent[] | undefined {
  return (readSealed(cacheFileOf(services, source)) as LastImport | undefined)?.hooks;
}

function cacheFileOf({ workspace }: PluginHostServices, source: string): string {
  return path.join(workspace.stateDir, 'cache/plugins', digestOf(`${buildId()} ${source}`));
}

function remember(cacheFile: string, last: LastImport): void {
  try {
    writeSealed(cacheFile, last);
  } catch {
    // A read-only or full disk costs only speed.
  }
}

function isCurrent({ digests }: LastImport): boolean {
  return (
    digests !== undefined &&
    Object.entries(digests).every(([file, digest]) => {
      // The plugin's own process listed these paths, so one may be a pipe or a huge file.
      const stats = statOf(file);
      return stats?.isFile() && stats.size <= MAX_SOURCE_BYTES && digestOf(fs.readFileSync(file, 'utf8')) === digest;
    })
  );
}
