import { Command } from '@oclif/core/command';
import { skippedNotice, listAll } from '../../../plugin-host/install/manage.ts';
import { listViews, toJson } from '../../plugin-reports.ts';
import { withPluginServices } from '../../../session/project.ts';
import { jsonFlag } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

export default class List extends Command {
  static override summary = 'List the third-party plugins';
  static override examples = ['claw plugins list', 'claw plugins list --json'];
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(List);
    await withPluginServices({}, async (services) => {
      const plugins = await listAll(services);
      const skipped = skippedNotice(services);
      if (skipped !== undefined) console.error(skipped);
      if (flags.json) console.log(JSON.stringify(await Promise.all(plugins.map(toJson)), null, 2));
      else printViews(await listViews(plugins, services.workspace));
    });
  }
}
