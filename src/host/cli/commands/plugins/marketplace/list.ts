import { Command } from '@oclif/core/command';
import { NO_MARKETPLACES, withMarketplaces } from '../../../marketplace-action.ts';
import { jsonFlag, printProgress } from '../../../plugin-dialogue.ts';
import { printViews } from '../../../print-views.ts';

export default class List extends Command {
  static override summary = 'List the marketplaces, those of Claude Code included';
  static override examples = ['claw plugins marketplace list', 'claw plugins marketplace list --json'];
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { flags } = await this.parse(List);
    await withMarketplaces(async (marketplaces) => {
      const all = await marketplaces.list();
      if (flags.json) return console.log(JSON.stringify(all, null, 2));
      if (all.length === 0) return printViews([{ type: 'text', text: NO_MARKETPLACES }]);
      const rows = all.map(({ name, plugins, source, namedIn }) => [name, String(plugins ?? '-'), source, namedIn]);
      printViews([{ type: 'table', columns: ['Marketplace', 'Plugins', 'Source', 'Named in'], rows }]);
      all.flatMap(({ problems }) => problems).forEach(printProgress);
    });
  }
}
