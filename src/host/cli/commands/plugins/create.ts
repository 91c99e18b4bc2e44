import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { scaffold } from '../../../plugin-host/install/scaffold.ts';
import { printViews } from '../../print-views.ts';

export default class Create extends Command {
  static override summary = 'Start a plugin package, with a tool and its test';
  static override examples = ['claw plugins create word-count'];
  static override args = {
    name: Args.string({ required: true, description: 'The name of the plugin and its folder' }),
  };

  async run(): Promise<void> {
    const { args } = await this.parse(Create);
    printViews([{ type: 'text', text: scaffold(args.name, process.cwd()) }]);
  }
}
