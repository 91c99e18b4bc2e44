import { Command } from '@oclif/core/command';
import { ruleArgs, saveRule, scopeFlags } from '../../settings-commands.ts';

export default class PermissionsDeny extends Command {
  static override summary = 'Save a rule for calls to refuse in every mode';
  static override examples = ['claw permissions deny "Read(.env)"'];
  static override args = ruleArgs;
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PermissionsDeny);
    await saveRule('deny', args.rule, flags.scope);
  }
}
