import { Command } from '@oclif/core/command';
import { plainText } from '../../../../lib/text/plain-text.ts';
import { importServers } from '../../mcp-import.ts';

export default class McpImport extends Command {
  static override summary = 'Copy the MCP servers that Claude Code keeps in ~/.claude.json, replacing none';
  static override examples = ['claw mcp import'];

  async run(): Promise<void> {
    await this.parse(McpImport);
    for await (const line of importServers()) console.log(plainText(line));
  }
}
