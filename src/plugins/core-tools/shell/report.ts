import { stripVTControlCharacters } from 'node:util';
import type { Exit, PermissionLevel } from '../../../sdk/index.ts';

const REFUSED_FILE =
  /read-only file system|EROFS|resource busy|EBUSY|operation not permitted|permission denied|EACCES|is a directory|EISDIR/i;
const REFUSED_NETWORK = /could not resolve host|EAI_AGAIN|ENETUNREACH|network is unreachable|name resolution/i;
const MISSING_IN_TMP = /[ '"]\/tmp\/\S{1,200}: No such file/;
/** Worth a hint even when the command went on and succeeded. */
const SURELY_REFUSED = /: Read-only file system$/m;
const WAY_OUT = 'If the task needs it, run bash with dangerouslyDisableSandbox, which asks the user.';

export function describeExit({ exitCode, failure }: Exit): string {
  return failure ?? `Exit code ${exitCode}.`;
}

/** The system's errors do not mention the sandbox, so this does where they may come from it. */
export function sandboxHints(output: string, confinement: PermissionLevel, failed: boolean): string[] {
  if (confinement === 'danger-full-access' || !(failed || SURELY_REFUSED.test(output))) return [];
  const hints = [];
  if (REFUSED_FILE.test(output)) {
    hints.push(
      confinement === 'read-only'
        ? 'This ran in the read-only sandbox, where nothing can be written and denied paths cannot be read.'
        : `This ran in the sandbox, where only the workspace and $TMPDIR can be written, config files and git hooks are protected, and denied paths cannot be read. ${WAY_OUT}`,
    );
  }
  if (REFUSED_NETWORK.test(output)) {
    hints.push(`The sandbox reaches the network only through its HTTP proxy ($HTTPS_PROXY). ${WAY_OUT}`);
  }
  if (confinement === 'workspace-write' && MISSING_IN_TMP.test(output)) {
    hints.push("The sandbox has a /tmp of its own, which other tools see as $TMPDIR. read_file reads the machine's.");
  }
  return hints;
}

/** A command's output, followed by what claw has to say about it. */
export function report(output: string, notes: string[]): string {
  const lines = [stripVTControlCharacters(output).trimEnd(), ...notes.map((note) => `[${note}]`)];
  return lines.filter(Boolean).join('\n') || '(no output)';
}
