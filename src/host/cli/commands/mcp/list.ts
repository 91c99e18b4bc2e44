import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { runMcpAction, serverFlags } from '../../mcp-action.ts';

export default class McpList extends Command {
  static override summary = 'Connect to each MCP server, and show its state';
  static override examples = ['claw mcp list', 'claw mcp list github'];
  static override args = {
    name: Args.string({ description: 'Show only this server, with its tools and prompts', ignoreStdin: true }),
  };
  static override flags = serverFlags;

  async run(): Promise<void> {
    const { args, flags } = await this.parse(McpList);
    process.exitCode = await runMcpAction('list', args.name, flags);
  }
}
