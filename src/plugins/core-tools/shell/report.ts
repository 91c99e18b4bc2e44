import { stripVTControlCharacters } from 'node:util';
import type { Exit } from '../../../sdk/index.ts';

export function describeExit({ exitCode, failure }: Exit): string {
  return failure ?? `Exit code ${exitCode}.`;
}

/** A command's output, followed by what claw has to say about it. */
export function report(output: string, notes: string[]): string {
  const lines = [stripVTControlCharacters(output).trimEnd(), ...notes.map((note) => `[${note}]`)];
  return lines.filter(Boolean).join('\n') || '(no output)';
}
