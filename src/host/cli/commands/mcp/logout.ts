import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { runMcpAction, serverFlags } from '../../mcp-action.ts';

export default class McpLogout extends Command {
  static override summary = 'Forget the OAuth login of an MCP server';
  static override examples = ['claw mcp logout linear'];
  static override args = { name: Args.string({ description: 'The server', required: true, ignoreStdin: true }) };
  static override flags = serverFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(McpLogout);
    process.exitCode = await runMcpAction('logout', args.name, flags);
  }
}
