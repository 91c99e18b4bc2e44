import { once } from 'node:events';
import { jsonLine } from '../../../lib/json.ts';

export function writeJson(value: object): Promise<void> {
  return writeLine(jsonLine(value));
}

/** Waits for a slow reader. One that has gone away is reported through the stream's error event. */
export async function writeLine(line: string): Promise<void> {
  const { stdout } = process;
  if (stdout.errored || stdout.destroyed || stdout.write(line.endsWith('\n') ? line : `${line}\n`)) return;
  await once(stdout, 'drain').catch(() => {});
}
