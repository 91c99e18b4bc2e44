import { StringDecoder } from 'node:string_decoder';
import { TerminalText } from '../../../../lib/text/terminal-text.ts';
import type { Host } from '../../../../sdk/index.ts';
import { folding } from './fold.ts';
import { purposeOf } from './purpose.ts';

export interface CommandOutput {
  write(chunk: Uint8Array): void;
  finish(): string;
}

/**
 * Gathers the output of the command `line` for the model: as a terminal would show it, and with a long log folded.
 * With no line it comes from the model's own code, so all of it was asked for.
 */
export function commandOutput(host: Host, line?: string): CommandOutput {
  const purpose = line === undefined ? { printsData: true, runsProgram: true, printsLog: false } : purposeOf(line);
  const collector = host.tools.collectOutput();
  const condense = folding(purpose);
  if (!purpose.runsProgram)
    return { write: (chunk) => collector.write(chunk), finish: () => collector.finish(condense) };
  const decoder = new StringDecoder();
  const terminal = new TerminalText((text) => collector.write(text));
  return {
    write: (chunk) => terminal.write(decoder.write(chunk)),
    finish() {
      terminal.write(decoder.end());
      terminal.end();
      return collector.finish(condense);
    },
  };
}
