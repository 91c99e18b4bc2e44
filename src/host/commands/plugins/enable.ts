import { Command } from '@oclif/core/command';
import { pluginArg, printViews } from '../../cli/plugin-dialogue.ts';
import { withPluginServices } from '../../index.ts';
import { setEnabled } from '../../registry/manage/configure.ts';

export default class Enable extends Command {
  static override summary = 'Switch a disabled plugin back on';
  static override examples = ['claw plugins enable jira'];
  static override args = { plugin: pluginArg };

  async run(): Promise<void> {
    const { args } = await this.parse(Enable);
    const text = await withPluginServices({}, (services) => setEnabled(services, args.plugin, true));
    printViews([{ type: 'text', text }]);
  }
}
