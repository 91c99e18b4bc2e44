import { Command } from '@oclif/core/command';
import { openTaskStore, taskArgs } from '../task-args.ts';

export default class Stop extends Command {
  static override summary = 'Stop a background task. Its conversation and its changes stay.';
  static override examples = ['claw stop', 'claw stop 3f9a1c'];
  static override args = taskArgs;

  async run(): Promise<void> {
    const { args } = await this.parse(Stop);
    const store = openTaskStore();
    const task = await store.find(args.task);
    const { stopTask } = await import('../../frontends/background/stop-task.ts');
    const outcome = (await stopTask(store, task)) ? 'Stopped' : 'Already ended:';
    console.log(`${outcome} ${task.id}. Go on with it: claw attach ${task.id}`);
  }
}
