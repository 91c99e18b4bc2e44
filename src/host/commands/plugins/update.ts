import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { terminalDialogue, yesFlag } from '../../cli/plugin-dialogue.ts';
import { withPluginServices } from '../../index.ts';
import { update } from '../../registry/manage/install.ts';

export default class Update extends Command {
  static override summary = 'Update installed plugins. One that wants more access asks again';
  static override examples = ['claw plugins update', 'claw plugins update jira'];
  static override args = { plugin: Args.string({ description: 'All of them by default' }) };
  static override flags = { yes: yesFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Update);
    await withPluginServices({}, (services) => update(services, args.plugin, terminalDialogue(flags.yes)));
  }
}
