import { Command } from '@oclif/core/command';
import { valueText } from '../../../../lib/json.ts';
import { plainText } from '../../../../lib/text/plain-text.ts';
import { keyArg, openSettings } from '../../settings-commands.ts';

export default class ConfigGet extends Command {
  static override summary = "Print a setting's value, or a list's items one a line";
  static override examples = ['claw config get permissionMode', 'claw config get permissions.deny'];
  static override args = { key: keyArg };

  async run(): Promise<void> {
    const { args } = await this.parse(ConfigGet);
    const origins = await (await openSettings()).settings.lookUp(args.key);
    if (origins.length === 0) throw new Error(`${args.key} is not set.`);
    for (const { key, value } of origins)
      console.log(plainText(`${key === args.key ? '' : `${key} `}${valueText(value)}`));
  }
}
