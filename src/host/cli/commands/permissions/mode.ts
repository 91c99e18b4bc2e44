import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { saveSetting } from '../../../../plugins/slash-commands/settings/report.ts';
import { MODE_NAMES } from '../../../../sdk/index.ts';
import { printViews } from '../../print-views.ts';
import { openSettings, scopeFlags } from '../../settings-commands.ts';

export default class PermissionsMode extends Command {
  static override summary = "Save the project's permission mode, or print it";
  static override examples = ['claw permissions mode prompt', 'claw permissions mode read-only --scope project'];
  static override args = {
    mode: Args.option({ options: MODE_NAMES, ignoreStdin: true, description: 'The mode to save' })(),
  };
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PermissionsMode);
    const project = await openSettings();
    if (args.mode === undefined) console.log(project.settings.get().permissionMode);
    else printViews(await saveSetting(project, flags.scope, 'permissionMode', args.mode));
  }
}
