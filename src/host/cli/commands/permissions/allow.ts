import { Command } from '@oclif/core/command';
import { ruleArgs, saveRule, scopeFlags } from '../../settings-commands.ts';

export default class PermissionsAllow extends Command {
  static override summary = 'Save a rule for calls that need no approval';
  static override examples = ['claw permissions allow "Bash(npm run *)"'];
  static override args = ruleArgs;
  static override flags = scopeFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PermissionsAllow);
    await saveRule('allow', args.rule, flags.scope);
  }
}
