import { StringDecoder } from 'node:string_decoder';
import { TerminalText } from '../../../../lib/text/terminal-text.ts';
import type { Host } from '../../../../sdk/index.ts';
import { folding } from './fold.ts';
import { purposeOf, type Purpose } from './purpose.ts';

const OWN_CODE: Purpose = { printsData: true, printsText: true, runsProgram: true, printsLog: false };

export interface CommandOutput {
  write(chunk: Uint8Array): void;
  finish(): string;
}

/**
 * Gathers the output of the command `line` for the model: as a terminal would show it, and with a long log folded.
 * With no line it comes from the model's own code, so all of it was asked for.
 */
export function commandOutput(host: Host, line?: string): CommandOutput {
  const purpose = line === undefined ? OWN_CODE : purposeOf(line);
  const collector = host.tools.collectOutput();
  // The file tools start from the workspace, so a shorter path is right only where the shell is there too.
  const shared = host.shell.cwd() === host.workspace.cwd ? host.workspace.cwd : undefined;
  const condense = folding(purpose, shared);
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
