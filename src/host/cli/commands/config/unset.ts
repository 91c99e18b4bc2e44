import { Command } from '@oclif/core/command';
import { saveSetting } from '../../../../plugins/slash-commands/settings/report.ts';
import { printViews } from '../../print-views.ts';
import { keyArg, openSettings, scopeFlags } from '../../settings-commands.ts';

export default class ConfigUnset extends Command {
  static override summary = 'Remove a saved setting';
  static override examples = ['claw config unset effort', 'claw config unset model --scope user'];
  static override args = { key: keyArg };
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ConfigUnset);
    printViews(await saveSetting(await openSettings(), flags.scope, args.key, undefined));
  }
}
