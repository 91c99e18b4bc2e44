import { Help } from '@oclif/core/help';
import { loadAllCommands } from './all-commands.entry.ts';
import { loadOclifConfig } from './oclif-config.ts';

const EXAMPLES = `EXAMPLES
  $ claw                                 talk to claw in this folder
  $ claw -p "fix the failing test"       run one task and print the answer
  $ git diff | claw -p "review this"     pipe in context
  $ claw --continue                      go on with the latest conversation
  $ claw demo                            watch it work, with no API key
  $ claw help prompt                     list every flag
`;

/** Shows the help of a command or topic, or with none the overview. */
export async function showHelp(id: string | undefined): Promise<void> {
  await loadAllCommands();
  const config = await loadOclifConfig({
    strategy: 'explicit',
    target: './dist/all-commands.cjs',
    identifier: 'commands',
  });
  await new Help(config).showHelp(id === undefined ? [] : [id]);
  if (id === undefined) console.log(EXAMPLES);
}
