import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { completionScript, SHELLS } from '../setup/completion.ts';

export default class Completion extends Command {
  static override summary = 'Print the script that completes commands and flags in your shell';
  static override examples = [
    { description: 'In ~/.bashrc:', command: 'eval "$(claw completion bash)"' },
    { description: 'In ~/.zshrc:', command: 'eval "$(claw completion zsh)"' },
    { description: 'Once, for fish:', command: 'claw completion fish > ~/.config/fish/completions/claw.fish' },
  ];
  static override args = { shell: Args.option({ options: SHELLS })({ required: true }) };

  async run(): Promise<void> {
    const { args } = await this.parse(Completion);
    this.log(await completionScript(args.shell));
  }
}
