// Plugins and servers for the workloads to load.
import path from 'node:path';
import { REPOSITORY } from './install.ts';

/** An entry for `mcpServers`: the reference server that comes with MCP. */
export const MCP_SERVER = {
  command: process.execPath,
  args: [path.join(REPOSITORY, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')],
};

/** The source of a plugin with one tool of its own name. `run` is the source of the tool's function. */
export function pluginSource(name: string, run = "() => 'pong'"): string {
  const tool = {
    name,
    description: `The tool ${name}.`,
    inputSchema: { type: 'object', properties: { path: { type: 'string' } } },
    requiredPermission: 'read-only',
    concurrencySafe: true,
  };
  return `export default { name: '${name}', tools: [{ ...${JSON.stringify(tool)}, run: ${run} }] };`;
}
