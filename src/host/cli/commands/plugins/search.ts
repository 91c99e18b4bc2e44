import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { shorten } from '../../../../lib/text/strings.ts';
import { search } from '../../../plugin-host/install/claude/search.ts';
import { NO_MARKETPLACES, withMarketplaces } from '../../marketplace-action.ts';
import { jsonFlag, printProgress } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';

const MAX_DESCRIPTION_CHARS = 100;

export default class Search extends Command {
  static override summary = 'Find plugins in your marketplaces';
  static override examples = ['claw plugins search review', 'claw plugins search --json'];
  static override args = {
    words: Args.string({ multiple: true, ignoreStdin: true, description: 'With none, it lists them all' }),
  };
  static override flags = { json: jsonFlag };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Search);
    await withMarketplaces(async (marketplaces) => {
      if (marketplaces.names.length === 0) throw new Error(NO_MARKETPLACES);
      const found = await search(marketplaces, args.words?.join(' ') ?? '', printProgress);
      if (flags.json) return console.log(JSON.stringify(found, null, 2));
      if (found.length === 0)
        return printProgress('No plugin matches. For the newest lists, run "claw plugins marketplace update".');
      const rows = found.map(({ id, description }) => [id, shorten(description, MAX_DESCRIPTION_CHARS)]);
      printViews([{ type: 'table', columns: ['Plugin', 'Description'], rows }]);
    });
  }
}
