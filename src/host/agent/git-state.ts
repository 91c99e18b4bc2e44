import { clipText } from '../../lib/text/strings.ts';
import type { Host } from '../../sdk/index.ts';

const MAX_LINES = 30;
const MAX_CHARS = 2000;

/** The branch and the changed files, or undefined outside a repository. */
export async function describeGitState(readGit: Host['readGit']): Promise<string | undefined> {
  const { exitCode, stdout, truncated } = await readGit(['status', '--short', '--branch']);
  if (exitCode !== 0 && !truncated) return undefined;
  const lines = stdout.trimEnd().split('\n');
  const more = lines.length > MAX_LINES ? `\n(and ${lines.length - MAX_LINES} more)` : '';
  return `Git status at the start (not kept up to date):\n${clipText(lines.slice(0, MAX_LINES).join('\n'), MAX_CHARS)}${more}`;
}
