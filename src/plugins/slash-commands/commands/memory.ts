import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';
import { startingMemory } from '../../project-files/memory/files.ts';
import { Reader } from '../../project-files/reader.ts';
import { count } from '../format.ts';

const REMEMBER = `Record the note below in this project's memory file: the CLAUDE.md or AGENTS.md that it already has, or \
else a new AGENTS.md. Put it where it fits, in a line or two, and change nothing else.`;

export default defineCommand({
  name: 'memory',
  description: 'List the memory files and rules in force, or have a note added',
  requiredPermission: 'read-only',
  argsSchema: z.object({ note: z.string().optional() }),
  async run({ note }, { host }) {
    if (note !== undefined) return { prompt: `${REMEMBER}\n\nNote: ${note}` };
    const reader = new Reader({ ...host, notify: () => {} });
    const rows = (await startingMemory(reader)).map(({ real, text, place, importer, condition }) => [
      reader.label(real),
      importer === undefined ? place.scope : `imported by ${reader.label(importer)}`,
      count(text.split('\n').length),
      condition ? `for ${condition.globs.join(', ')}` : 'always',
    ]);
    if (rows.length === 0) return 'There are no memory files. Run /init to have one written for this project.';
    return { views: [{ type: 'table', columns: ['File', 'From', 'Lines', 'Applies'], rows }] };
  },
});
