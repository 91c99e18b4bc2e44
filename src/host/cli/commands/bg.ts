import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { startTask } from '../../frontends/background/launch.ts';
import { tell } from '../../frontends/headless/output.ts';
import { promptFrom } from '../prompt-input.ts';
import { sessionFlags, sessionOptions } from '../session-flags.ts';
import { openTaskStore } from '../task-args.ts';
import { UsageError } from '../usage-error.ts';

export default class Bg extends Command {
  static override summary = 'Start a task that outlives this terminal, and print its id (also: claw --bg)';
  static override examples = ['claw --bg "upgrade the test runner"', 'claw --bg "fix the login bug" --worktree login'];
  static override args = {
    prompt: Args.string({
      description: 'The task. Piped input is added as context.',
      ignoreStdin: true,
      multiple: true,
    }),
  };
  static override flags = {
    ...sessionFlags,
    'wait-for-stdin': Flags.boolean({ summary: 'Wait for piped input however long it is silent' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Bg);
    if (flags.resume === '') throw new UsageError('--resume needs an id here. Run "claw sessions" to list them.');
    const prompt = await promptFrom(args.prompt?.join(' ') ?? '', flags['wait-for-stdin']);
    const { task, notices } = await startTask(openTaskStore(), prompt, await sessionOptions(flags));
    notices.forEach(tell);
    tell(`Started. Follow it with "claw logs -f ${task.id}", or join it with "claw attach ${task.id}".`);
    console.log(task.id);
  }
}
