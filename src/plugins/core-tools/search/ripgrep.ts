import { rgPath } from '@vscode/ripgrep';
import { statOf } from '../../../lib/files/paths.ts';
import type { ToolContext } from '../../../sdk/index.ts';

const MAX_BYTES = 64 * 2 ** 20;

export interface RipgrepOutput {
  stdout: string;
  /** Whether it was stopped for saying too much. */
  truncated: boolean;
}

/** Runs the bundled ripgrep. A NUL follows each path in its output. */
export async function ripgrep(args: string[], context: ToolContext, maxBytes = MAX_BYTES): Promise<RipgrepOutput> {
  // Without --no-messages it would name the files that it cannot read, hidden ones too.
  const fixed = ['--no-config', '--no-messages', '--no-ignore-messages', '--null'];
  const result = await context.exec(rgPath, [...fixed, ...args], { maxBytes, signal: context.signal });
  const { stdout, stderr, exitCode, truncated } = result;
  if (exitCode === null && !truncated)
    throw new Error(`The search did not finish: ${result.failure ?? 'it was stopped'}`);
  // Look-around and back-references need the slower engine.
  if (exitCode === 2 && stderr.includes('--pcre2') && !args.some((arg) => arg.startsWith('--engine='))) {
    return ripgrep(['--engine=pcre2', ...args], context, maxBytes);
  }
  if (exitCode === 2 && stderr !== '') throw new Error(explain(stderr));
  return { stdout, truncated };
}

/** The paths in a list. One that was cut short has no NUL after it. */
export function pathsIn({ stdout }: RipgrepOutput): string[] {
  return stdout.split('\0').slice(0, -1);
}

/** Whether a listed file has a name that is not UTF-8, which no argument can spell. */
export function isMisnamed(file: string): boolean {
  return file.includes('\ufffd') && statOf(file) === undefined;
}

function explain(stderr: string): string {
  if (stderr.includes('--multiline')) return 'The pattern holds a line break. Set multiline to match across lines.';
  const message = stderr.replace(/^rg: /, '').trim().slice(0, 2000);
  const hint = '\nTo match a character such as ( [ { . * + ? literally, put a backslash before it.';
  return message.includes('regex') ? message + hint : message;
}
