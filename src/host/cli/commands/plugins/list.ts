import { Command } from '@oclif/core/command';
import { listViews, toJson } from '../../../plugin-host/install/reports.ts';
import { skippedNotice, survey } from '../../../plugin-host/install/survey.ts';
import { withPluginServices } from '../../../session/project.ts';
import { jsonFlag, printViews } from '../../plugin-dialogue.ts';

export default class List extends Command {
  static override summary = 'List the third-party plugins';
  static override examples = ['claw plugins list', 'claw plugins list --json'];
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(List);
    await withPluginServices({}, async (services) => {
      const plugins = await survey(services);
      const skipped = skippedNotice(services);
      if (skipped !== undefined) console.error(skipped);
      if (flags.json) console.log(JSON.stringify(plugins.map(toJson), null, 2));
      else printViews(listViews(plugins, services.workspace));
    });
  }
}
