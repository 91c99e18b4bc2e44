import { definePlugin } from '../../sdk/index.ts';
import { memoryPlugin } from './memory/plugin.ts';
import { Offers } from './offers.ts';
import { skillTool } from './prompts/skill-tool.ts';
import { Reader } from './reader.ts';

/** The person's Markdown files: memory and rules, commands and skills, and agents. */
export default definePlugin({
  name: 'project-files',
  tools: [skillTool],
  commands: [
    {
      name: 'memory',
      description: 'List the memory files and rules in force, or have a note added',
      requiredPermission: 'read-only',
      argsSchema: { type: 'object', properties: { note: { type: 'string' } } },
      run: async ({ note }: { note?: string }, { host }) =>
        (await import('./memory/command.ts')).runMemoryCommand(note, host),
    },
  ],
  async start(host) {
    const reader = new Reader(host);
    const offers = new Offers(host, reader);
    host.plugins.register(await memoryPlugin(reader, (folders) => offers.enter(folders)));
    await offers.refresh();
    // The settings change on /reload and on a grant of trust. A new command may be typed straight away, and may have any name.
    const stopListening = host.settings.onChange(() => host.tools.expect('', offers.refresh()));
    return async () => {
      stopListening();
      await offers.scan;
    };
  },
});
