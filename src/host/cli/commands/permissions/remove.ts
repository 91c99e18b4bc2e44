import { Command } from '@oclif/core/command';
import { dropRule } from '../../../../plugins/slash-commands/settings/report.ts';
import { printViews } from '../../print-views.ts';
import { openSettings, ruleArgs } from '../../settings-commands.ts';

export default class PermissionsRemove extends Command {
  static override summary = 'Remove a rule from the settings files that hold it';
  static override examples = ['claw permissions remove "Bash(npm run *)"'];
  static override args = ruleArgs;

  async run(): Promise<void> {
    const { args } = await this.parse(PermissionsRemove);
    printViews([{ type: 'text', text: await dropRule(await openSettings(), args.rule) }]);
  }
}
