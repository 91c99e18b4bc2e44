import { Command } from '@oclif/core/command';
import { setEnabled } from '../../../plugin-host/install/manage.ts';
import { withPluginServices } from '../../../session/project.ts';
import { pluginArg } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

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
