import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { removeServer, scopeFlag } from '../../mcp-settings.ts';

export default class McpRemove extends Command {
  static override summary = 'Remove an MCP server from the settings';
  static override examples = ['claw mcp remove files', 'claw mcp remove tracker --scope user'];
  static override args = { name: Args.string({ description: 'The server', required: true, ignoreStdin: true }) };
  static override flags = { scope: scopeFlag() };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(McpRemove);
    console.log(`Removed ${args.name} from the ${await removeServer(args.name, flags.scope)} settings.`);
  }
}
