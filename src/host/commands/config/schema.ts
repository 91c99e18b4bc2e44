import { Command } from '@oclif/core/command';
import * as z from 'zod';
import { settingsSchema } from '../../../sdk/settings/index.ts';

export default class ConfigSchema extends Command {
  static override summary = 'Print the JSON Schema of the settings, for an editor';
  static override examples = ['claw config schema > ~/.claw/settings.schema.json'];

  async run(): Promise<void> {
    await this.parse(ConfigSchema);
    const schema = z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' });
    console.log(JSON.stringify({ title: 'claw settings', ...schema }, undefined, 2));
  }
}
