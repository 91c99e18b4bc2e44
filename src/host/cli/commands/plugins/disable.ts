import { Command } from '@oclif/core/command';
import { setEnabled } from '../../../plugin-host/install/manage.ts';
import { withPluginServices } from '../../../session/project.ts';
import { pluginArg } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

export default class Disable extends Command {
  static override summary = 'Switch a plugin off, and keep its options and files';
  static override examples = ['claw plugins disable jira'];
  static override args = { plugin: pluginArg };

  async run(): Promise<void> {
    const { args } = await this.parse(Disable);
    const text = await withPluginServices({}, (services) => setEnabled(services, args.plugin, false));
    printViews([{ type: 'text', text }]);
  }
}
