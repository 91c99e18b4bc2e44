import { Command } from '@oclif/core/command';
import { permissionsViews } from '../../../../plugins/slash-commands/settings/report.ts';
import { printViews } from '../../print-views.ts';
import { jsonFlags, openSettings } from '../../settings-commands.ts';

export default class Permissions extends Command {
  static override summary = "List the project's permission mode and rules";
  static override examples = ['claw permissions', 'claw permissions --json'];
  static override flags = jsonFlags;

  async run(): Promise<void> {
    const { flags } = await this.parse(Permissions);
    const project = await openSettings();
    if (!flags.json) return printViews(await permissionsViews(project));
    const { permissionMode: mode, permissions } = project.settings.get();
    const lists = { allow: [], ask: [], deny: [], additionalDirectories: [], ...permissions };
    console.log(JSON.stringify({ mode, ...lists, ...project.settings.trust() }, undefined, 2));
  }
}
