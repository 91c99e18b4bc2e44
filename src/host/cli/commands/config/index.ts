import { Command } from '@oclif/core/command';
import { settingsViews } from '../../../../plugins/slash-commands/settings/report.ts';
import { printViews } from '../../print-views.ts';
import { jsonFlags, openSettings } from '../../settings-commands.ts';

export default class Config extends Command {
  static override summary = 'Show each setting and where it came from';
  static override examples = ['claw config', 'claw config --json'];
  static override flags = jsonFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(Config);
    const project = await openSettings();
    const { settings, workspace } = project;
    const unknownKeys = settings.unknownKeys();
    if (flags.json) {
      const report = { root: workspace.root, settings: await settings.lookUp(), ...settings.trust(), unknownKeys };
      return console.log(JSON.stringify(report, undefined, 2));
    }
    const unknown = { type: 'list', title: 'Keys that claw does not know, and ignores:', items: unknownKeys } as const;
    printViews([...(await settingsViews(project)), ...(unknownKeys.length > 0 ? [unknown] : [])]);
  }
}
