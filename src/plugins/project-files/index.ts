import { definePlugin } from '../../sdk/index.ts';
import { ProjectFileLoader } from './loader.ts';
import { memoryPlugin } from './memory/plugin.ts';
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
    const loader = new ProjectFileLoader(host, reader);
    host.plugins.register(await memoryPlugin(reader, (folders) => loader.enter(folders)));
    await loader.refresh();
    // The settings change on /reload and on a grant of trust. A new command may be typed straight away, and may have any name.
    const stopListening = host.settings.onChange(() => host.tools.expect('', loader.refresh()));
    return async () => {
      stopListening();
      await loader.scan;
    };
  },
});
