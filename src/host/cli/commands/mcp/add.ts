import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { serverEntry } from '../../mcp-entry.ts';
import { addServer, scopeFlag } from '../../mcp-settings.ts';

const list = { multiple: true, multipleNonGreedy: true } as const;

export default class McpAdd extends Command {
  static override summary = 'Add an MCP server: a command after --, or a URL';
  static override examples = [
    'claw mcp add files -- npx -y @modelcontextprotocol/server-filesystem ./docs',
    "claw mcp add tracker https://mcp.example.com/mcp --scope user --header 'Authorization: Bearer ${TRACKER_TOKEN}'",
  ];
  static override args = {
    name: Args.string({ description: 'Its tools are named mcp__<name>__<tool>', required: true, ignoreStdin: true }),
    target: Args.string({
      description: 'A URL, or a command with its arguments',
      required: true,
      multiple: true,
      ignoreStdin: true,
    }),
  };
  static override flags = {
    scope: scopeFlag({ default: 'local' }),
    transport: Flags.option({ char: 't', options: ['stdio', 'http', 'sse'], summary: 'By default http for a URL' })(),
    env: Flags.string({ ...list, char: 'e', summary: 'NAME=value, for a command' }),
    header: Flags.string({ ...list, char: 'H', summary: '"Name: value", for a URL' }),
    'client-id': Flags.string({ summary: 'An OAuth client that you have registered' }),
    'callback-port': Flags.integer({ min: 1, max: 65_535, summary: "The port in that client's redirect URL" }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(McpAdd);
    const { transport, env, header: headers, 'client-id': clientId, 'callback-port': callbackPort } = flags;
    const entry = serverEntry({ target: args.target, transport, env, headers, clientId, callbackPort });
    const file = await addServer(args.name, entry, flags.scope);
    console.log(`Added ${args.name} to ${file}. Check it with: claw mcp list ${args.name}`);
  }
}
