import { Command } from '@oclif/core/command';
import { findPlugin } from '../../../plugin-host/install/manage.ts';
import { inspectViews, toJson } from '../../plugin-reports.ts';
import { withPluginServices } from '../../../session/project.ts';
import { jsonFlag, pluginArg } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

export default class Inspect extends Command {
  static override summary = "Show a plugin's tools, commands and hooks, and the access that each has";
  static override examples = ['claw plugins inspect jira', 'claw plugins inspect jira --json'];
  static override args = { plugin: pluginArg };
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Inspect);
    await withPluginServices({}, async (services) => {
      const plugin = await findPlugin(services, args.plugin);
      if (flags.json) console.log(JSON.stringify(await toJson(plugin), null, 2));
      else printViews(await inspectViews(plugin, services.workspace, await services.sandbox.status()));
    });
  }
}
