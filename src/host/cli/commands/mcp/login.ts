import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { runMcpAction, serverFlags } from '../../mcp-action.ts';

export default class McpLogin extends Command {
  static override summary = 'Log in to an MCP server with OAuth, in the browser';
  static override examples = ['claw mcp login linear'];
  static override args = { name: Args.string({ description: 'The server', required: true, ignoreStdin: true }) };
  static override flags = serverFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(McpLogin);
    process.exitCode = await runMcpAction('login', args.name, flags);
  }
}
