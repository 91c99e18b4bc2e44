import { Command } from '@oclif/core/command';
import { settingsJsonSchema } from '../../../config/json-schema.ts';

export default class ConfigSchema extends Command {
  static override summary = 'Print the JSON Schema of the settings, for an editor';
  static override examples = ['claw config schema > ~/.claw/settings.schema.json'];

  async run(): Promise<void> {
    await this.parse(ConfigSchema);
    process.stdout.write(settingsJsonSchema());
  }
}
