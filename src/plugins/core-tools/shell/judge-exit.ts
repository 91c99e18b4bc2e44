import fs from 'node:fs';
import path from 'node:path';
import { analyzeShell } from '../../../lib/bash/analyze.ts';
import { programOf } from '../../../lib/bash/launchers.ts';
import { outputOf } from '../../../lib/bash/readers.ts';
import type { Exit, Host, PermissionLevel, RunningCommand } from '../../../sdk/index.ts';
import { describeExit } from './report.ts';

const NOT_REPLACED = /^(?:error|warning): unable to unlink (?:old )?'?(.+?)'?: [^:]+$/gm;
/** Models that write patches were also trained to give them to a command of this name. */
const NO_PATCH_COMMAND = /^\S*bash: (?:line \d+: )?apply_?patch: /m;
const WANTS_TERMINAL =
  /\b(not|no|needs?|requires?|without|run (in|from|on)) (an? )?(interactive |controlling )?(tty|terminal)\b|inappropriate ioctl|\/dev\/tty\b|EOF when reading a line|raw ?mode/i;

export interface EndedCommand {
  line: string;
  confinement: PermissionLevel;
  exit: Exit;
  output: string;
}

export interface Verdict {
  isFailure: boolean;
  /** A sentence. A plain success has none. */
  text?: string;
}

/** Whether a command failed, which its exit code does not always say. */
export async function judgeExit(command: EndedCommand, host: Host): Promise<Verdict> {
  const { line, exit, output } = command;
  if (line.includes('*** Begin Patch') && NO_PATCH_COMMAND.test(output)) return patchNotApplied(host);
  if (exit.exitCode === 0) {
    return leftFilesUnreplaced(command, host)
      ? { isFailure: true, text: 'git exited with 0, but could not replace every file.' }
      : { isFailure: false };
  }
  if (exit.exitCode === 1) {
    const results = (await import('../../../lib/bash/negative-result.ts')).negativeResults(line, output);
    if (results.length > 0) return { isFailure: false, text: `Exit code 1: ${results.join(', or ')}.` };
  }
  return { isFailure: true, text: describeExit(exit) };
}

function patchNotApplied(host: Host): Verdict {
  const tool = host.tools.offered().find(({ editFormat }) => editFormat === 'patch');
  const advice = tool === undefined ? '' : ` Call the ${tool.name} tool with it.`;
  return { isFailure: true, text: `There is no such command, so the patch was not applied.${advice}` };
}

/** What claw can say about the cause of a failure. */
export async function failureHints(command: RunningCommand, output: string, hasTerminal: boolean): Promise<string[]> {
  const hints = await command.explainFailure(output);
  if (hasTerminal || !WANTS_TERMINAL.test(output)) return hints;
  return [...hints, 'If it needs a terminal, run it with "terminal":true, and you can type into it.'];
}

/** git goes on when the sandbox keeps it from replacing a file. A log that tells of that is no such failure. */
function leftFilesUnreplaced({ line, confinement, output }: EndedCommand, host: Host): boolean {
  if (confinement === 'danger-full-access') return false;
  const files = Array.from(output.matchAll(NOT_REPLACED), ([, file = '']) => file);
  if (files.length === 0) return false;
  const folders = [host.workspace.root, host.shell.cwd()];
  const namesRealFile = files.some((file) => folders.some((folder) => fs.existsSync(path.resolve(folder, file))));
  const programs = analyzeShell(line).reached.filter((words) => outputOf(words) === 'unknown');
  return programs.some(([first]) => namesRealFile || programOf(first) === 'git');
}
