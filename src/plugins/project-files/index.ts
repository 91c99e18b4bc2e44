import { definePlugin } from '../../sdk/index.ts';
import { memoryPlugin } from './memory/plugin.ts';
import { Offers } from './offers.ts';
import { skillTool } from './prompts/skill-tool.ts';
import { Reader } from './reader.ts';

/** The person's Markdown files: memory and rules, commands and skills, and agents. */
export default definePlugin({
  name: 'project-files',
  tools: [skillTool],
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
