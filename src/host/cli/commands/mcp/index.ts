import { Command } from '@oclif/core/command';
import { runMcpAction, serverFlags } from '../../mcp-action.ts';

export default class Mcp extends Command {
  static override summary = 'List, add and remove MCP servers, log in to them, or serve as one';
  static override examples = ['claw mcp', 'claw mcp add --help'];
  static override flags = serverFlags;

  async run(): Promise<void> {
    process.exitCode = await runMcpAction('list', undefined, (await this.parse(Mcp)).flags);
  }
}
