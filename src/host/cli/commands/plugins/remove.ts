import { Command } from '@oclif/core/command';
import { remove } from '../../../plugin-host/install/manage.ts';
import { withPluginServices } from '../../../session/project.ts';
import { pluginArg } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

export default class Remove extends Command {
  static override summary = 'Take a plugin out of the settings, and delete what was installed';
  static override examples = ['claw plugins remove jira'];
  static override args = { plugin: pluginArg };

  async run(): Promise<void> {
    const { args } = await this.parse(Remove);
    const text = await withPluginServices({}, (services) => remove(services, args.plugin));
    printViews([{ type: 'text', text }]);
  }
}
