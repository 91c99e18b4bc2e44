import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { codeOf } from '../../../lib/errors.ts';
import { copyLog } from '../../frontends/background/copy-log.ts';
import { openTaskStore, taskArgs } from '../task-args.ts';

export default class Logs extends Command {
  static override summary = 'Print what a background task has done';
  static override examples = ['claw logs', 'claw logs -f 3f9a1c'];
  static override args = taskArgs;
  static override flags = { follow: Flags.boolean({ char: 'f', summary: 'Keep printing until the task ends' }) };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Logs);
    const store = openTaskStore();
    const { id } = await store.find(args.task);
    await copyLog(store, id, process.stdout, flags.follow).catch((error: unknown) => {
      if (codeOf(error) !== 'EPIPE') throw error;
    });
  }
}
