import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { statOf } from '../../../sdk/paths.ts';
import { buildId } from '../../installation.ts';
import { digestOf } from '../../workers/digest.ts';
import type { PluginReading } from '../../workers/task.ts';
import type { RegistryServices } from '../contract.ts';
import type { ThirdPartyPlugin } from '../isolated/isolated-plugin.ts';
import { entryFileOf } from './entry-file.ts';
import { readSealed, writeSealed } from '../../../sdk/files/sealed-file.ts';

const MAX_SOURCE_BYTES = 16 * 2 ** 20;
/** Each reading takes a process. */
const readSome = pLimit(4);

/** A plugin that is named by its path. Its code runs only if a file of it has changed since it was last read. */
export async function localPlugin(
  services: RegistryServices,
  source: string,
  signal: AbortSignal,
): Promise<ThirdPartyPlugin> {
  const file = entryFileOf(source);
  const cacheFile = path.join(services.workspace.stateDir, 'cache/plugins', digestOf(`${buildId()} ${file}`));
  let reading = readSealed(cacheFile) as PluginReading | undefined;
  if (reading === undefined || !isCurrent(reading)) {
    const { readPlugin } = await import('../isolated/read-plugin.ts');
    reading = await readSome(() => readPlugin(services, file, signal));
    try {
      writeSealed(cacheFile, reading);
    } catch {
      // A read-only or full disk costs only speed.
    }
  }
  const { description, snapshot, digests } = reading;
  return { description, code: { file, snapshot }, revision: digestOf(JSON.stringify(digests)) };
}

function isCurrent({ digests }: PluginReading): boolean {
  return Object.entries(digests).every(([file, digest]) => {
    // The plugin's own process listed these paths, so one may be a pipe or a huge file.
    const stats = statOf(file);
    return stats?.isFile() && stats.size <= MAX_SOURCE_BYTES && digestOf(fs.readFileSync(file, 'utf8')) === digest;
  });
}
