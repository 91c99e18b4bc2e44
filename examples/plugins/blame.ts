// A read-only plugin: a tool and a slash command that run git and return a table.
import { defineCommand, definePlugin, defineTool, type Context, type View } from 'claw-code/sdk';
import * as z from 'zod';

const COLUMNS = ['Commit', 'Date', 'Author', 'Subject'];
const MAX_COMMITS = 20;

async function history(path: string, lines: string | undefined, { exec, signal }: Context): Promise<string[][]> {
  const target = lines === undefined ? ['--follow', '--', path] : [`-L${lines.replace('-', ',')}:${path}`];
  const format = ['--no-patch', '--date=short', '--format=%h%x09%ad%x09%an%x09%s', `--max-count=${MAX_COMMITS}`];
  const { stdout, stderr, exitCode, failure } = await exec('git', ['log', ...format, ...target], { signal });
  if (exitCode !== 0) throw new Error(`git log failed: ${failure ?? stderr.trim()}`);
  const rows = stdout.split('\n').filter((line) => line !== '');
  if (rows.length === 0) throw new Error(`No commit has touched ${path}.`);
  return rows.map((row) => row.split('\t'));
}

const table = (rows: string[][]): View => ({ type: 'table', columns: COLUMNS, rows });
const lines = z
  .string()
  .regex(/^\d+-\d+$/, 'expected a range such as 10-25')
  .optional();

export default definePlugin({
  name: 'blame',
  apiVersion: 1,
  tools: [
    defineTool({
      name: 'line_history',
      description: 'List the commits that changed a file, or a range of its lines, newest first.',
      inputSchema: z.object({ path: z.string(), lines: lines.describe('As in 10-25') }),
      requiredPermission: 'read-only',
      access: { reads: ['path'] },
      concurrencySafe: true,
      async run(input, context) {
        const rows = await history(input.path, input.lines, context);
        return { content: rows.map((row) => row.join(' ')).join('\n'), details: table(rows) };
      },
    }),
  ],
  commands: [
    defineCommand({
      name: 'blame',
      description: 'Show who changed a file, or some of its lines',
      argsSchema: z.object({ path: z.string(), lines }),
      requiredPermission: 'read-only',
      run: async (args, context) => ({ views: [table(await history(args.path, args.lines, context))] }),
    }),
  ],
});
