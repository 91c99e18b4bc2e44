import * as z from 'zod';
import { nearest } from '../../../lib/text/nearest.ts';
import { defineCommand, usageOf, type CommandManifest, type View } from '../../../sdk/index.ts';

const TIPS = '@path attaches a file, !command runs a shell line, and ? lists the keys.';

export default defineCommand({
  name: 'help',
  description: 'List the commands, or explain one',
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ command: z.string().optional() }),
  run({ command }, { host }) {
    const commands = host.tools.commands().toSorted((a, b) => a.name.localeCompare(b.name));
    if (command !== undefined) return { views: [explain(command.replace(/^\//, ''), commands)] };
    const rows = commands.map((each) => [usageOf(each), each.description]);
    const tips: View[] = host.interactive ? [{ type: 'text', text: TIPS }] : [];
    return { views: [{ type: 'table', title: 'Commands', rows }, ...tips] };
  },
});

function explain(name: string, commands: CommandManifest[]): View {
  const command = commands.find((each) => each.name === name || each.aliases?.includes(name));
  if (command === undefined) {
    const guess = nearest(
      name,
      commands.map((each) => each.name),
    );
    throw new Error(
      `There is no /${name}. ${guess === undefined ? 'Run /help for the list.' : `Did you mean /${guess}?`}`,
    );
  }
  const rows = [
    ['Does', command.description],
    ...(command.aliases ?? []).map((alias) => ['Also', `/${alias}`]),
    ['Needs', command.requiredPermission],
    ['Plugin', command.plugin],
  ];
  return { type: 'table', title: usageOf(command), rows };
}
