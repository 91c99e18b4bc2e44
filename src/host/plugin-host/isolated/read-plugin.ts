import path from 'node:path';
import type { FileDigests } from '../../../sdk/index.ts';
import type { PluginHostServices } from '../contract.ts';
import { CrashError } from '../pool/crash-error.ts';
import type { PluginReading } from '../pool/task.ts';
import { launch } from './launch.ts';
import { logFileOf } from './plugin-log.ts';
import { restrict } from './restrict.ts';

/** Imports a plugin in a process that can only read, and reports what it declares. */
export async function readPlugin(
  services: PluginHostServices,
  file: string,
  signal: AbortSignal,
  trusted?: FileDigests,
): Promise<PluginReading> {
  const name = path.parse(file).name;
  const plugin = { name, code: { file, snapshot: {}, trusted }, logFile: logFileOf(services.workspace, name) };
  try {
    const { process, result } = await launch(
      services,
      plugin,
      { requiredPermission: 'read-only' },
      { kind: 'read', signal },
    );
    process.retire();
    await process.ended;
    if (result.reading === undefined) throw new Error('it did not describe itself');
    return { ...result.reading, description: restrict(result.reading.description) };
  } catch (error) {
    if (error instanceof CrashError) error.message = `it ${error.message}`;
    throw error;
  }
}
