import { Command } from '@oclif/core/command';
import { ruleArgs, saveRule, scopeFlags } from '../../settings-commands.ts';

export default class PermissionsAsk extends Command {
  static override summary = 'Save a rule for calls that must be approved';
  static override examples = ['claw permissions ask "Bash(git push *)"'];
  static override args = ruleArgs;
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PermissionsAsk);
    await saveRule('ask', args.rule, flags.scope);
  }
}
