import type { CommandOutput, Host } from '../../../sdk/index.ts';
import { Reader } from '../reader.ts';
import { startingMemory } from './files.ts';

const REMEMBER = `Record the note below in this project's memory file: the CLAUDE.md or AGENTS.md that it already has, or \
else a new AGENTS.md. Put it where it fits, in a line or two, and change nothing else.`;

/** What `/memory` does. */
export async function runMemoryCommand(note: string | undefined, host: Host): Promise<string | CommandOutput> {
  if (note !== undefined) return { prompt: `${REMEMBER}\n\nNote: ${note}` };
  const reader = new Reader({ ...host, notify: () => {} });
  const rows = (await startingMemory(reader)).map(({ real, text, place, importer, condition }) => [
    reader.label(real),
    importer === undefined ? place.scope : `imported by ${reader.label(importer)}`,
    text.split('\n').length.toLocaleString('en-US'),
    condition ? `for ${condition.globs.join(', ')}` : 'always',
  ]);
  if (rows.length === 0) return 'There are no memory files. Run /init to have one written for this project.';
  return { views: [{ type: 'table', columns: ['File', 'From', 'Lines', 'Applies'], rows }] };
}
