import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { parseValue } from '../../../../lib/json.ts';
import { saveSetting } from '../../../../plugins/slash-commands/settings/report.ts';
import { printViews } from '../../print-views.ts';
import { keyArg, openSettings, scopeFlags } from '../../settings-commands.ts';

export default class ConfigSet extends Command {
  static override summary = 'Save a setting';
  static override examples = ['claw config set effort high', 'claw config set model sonnet --scope user'];
  static override args = {
    key: keyArg,
    value: Args.string({ required: true, ignoreStdin: true, description: 'Text or JSON' }),
  };
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(ConfigSet);
    printViews(await saveSetting(await openSettings(), flags.scope, args.key, parseValue(args.value, args.value)));
  }
}
