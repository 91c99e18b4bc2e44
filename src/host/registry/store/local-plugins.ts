import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { readSealed, writeSealed } from '../../../sdk/files/sealed-file.ts';
import { statOf } from '../../../sdk/paths.ts';
import { buildId } from '../../installation.ts';
import { digestOf } from '../../workers/digest.ts';
import type { PluginReading } from '../../workers/task.ts';
import type { RegistryServices } from '../contract.ts';
import type { ThirdPartyPlugin } from '../isolated/isolated-plugin.ts';
import { KnownStall, StalledImport } from '../isolated/stalled-import.ts';
import { entryFileOf } from './entry-file.ts';

const MAX_SOURCE_BYTES = 16 * 2 ** 20;
/** Each reading takes a process. */
const readSome = pLimit(4);

/** How the last import went, and the files that it depended on. */
type LastImport = PluginReading | Pick<PluginReading, 'digests'>;

/** A plugin that is named by its path. Its code runs only if a file of it has changed since it was last read. */
export async function localPlugin(
  services: RegistryServices,
  source: string,
  signal: AbortSignal,
): Promise<ThirdPartyPlugin> {
  const file = entryFileOf(source);
  const cacheFile = path.join(services.workspace.stateDir, 'cache/plugins', digestOf(`${buildId()} ${file}`));
  async function read(): Promise<PluginReading> {
    const { readPlugin } = await import('../isolated/read-plugin.ts');
    try {
      const reading = await readSome(() => readPlugin(services, file, signal));
      remember(cacheFile, reading);
      return reading;
    } catch (error) {
      if (!signal.aborted) remember(cacheFile, error instanceof StalledImport ? { digests: error.digests } : null);
      throw error;
    }
  }

  const last = readSealed(cacheFile) as LastImport | null | undefined;
  const reading = last && isCurrent(last) ? last : await read();
  if (!('description' in reading)) throw new KnownStall(read);
  const { description, snapshot, digests } = reading;
  return { description, code: { file, snapshot }, revision: digestOf(JSON.stringify(digests)) };
}

function remember(cacheFile: string, last: LastImport | null): void {
  try {
    writeSealed(cacheFile, last);
  } catch {
    // A read-only or full disk costs only speed.
  }
}

function isCurrent({ digests }: LastImport): boolean {
  return Object.entries(digests).every(([file, digest]) => {
    // The plugin's own process listed these paths, so one may be a pipe or a huge file.
    const stats = statOf(file);
    return stats?.isFile() && stats.size <= MAX_SOURCE_BYTES && digestOf(fs.readFileSync(file, 'utf8')) === digest;
  });
}
