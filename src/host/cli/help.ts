import { Config } from '@oclif/core/config';
import { Help } from '@oclif/core/help';
import { PACKAGE_ROOT, VERSION } from '../../lib/installation.ts';
import { loadAllCommands } from './all-commands.entry.ts';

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
  const description = 'A terminal coding agent. Run claw to talk to it, or claw -p "task" to run one task.';
  const commands = { strategy: 'explicit', target: './dist/all-commands.cjs', identifier: 'commands' } as const;
  const config = await Config.load({
    root: PACKAGE_ROOT,
    pjson: { name: 'claw', version: VERSION, oclif: { bin: 'claw', topicSeparator: ' ', description, commands } },
    ignoreManifest: true,
    // oclif's own plugins would load into the host, which claw's never do.
    userPlugins: false,
    devPlugins: false,
  });
  await new Help(config).showHelp(id === undefined ? [] : [id]);
  if (id === undefined) console.log(EXAMPLES);
}
