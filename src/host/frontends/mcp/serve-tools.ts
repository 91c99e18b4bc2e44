import type { Readable, Writable } from 'node:stream';
import * as mcp from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import type { ContentBlock, Host, JsonObject, ToolManifest } from '../../../sdk/index.ts';

const MAX_MESSAGE_BYTES = 64 * 2 ** 20;

/** Offers a session's tools to an MCP client, until it hangs up or `stop` aborts. */
export async function serveTools(
  host: Host,
  { stdin, stdout }: { stdin: Readable; stdout: Writable },
  stop: AbortSignal,
): Promise<void> {
  const ended = new Promise((resolve) => {
    stdin.once('end', resolve).once('close', resolve);
    stdout.on('error', resolve);
    stop.addEventListener('abort', resolve);
  });
  const transport = new StdioServerTransport(stdin, stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  const serving = serveStdio(() => serverFor(host), { transport });
  await ended;
  await serving.close();
}

function serverFor(host: Host): mcp.Server {
  const offered = (): ToolManifest[] => host.tools.offered().filter((tool) => !tool.conversationOnly);
  const server = new mcp.Server({ name: 'claw', version: host.version }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => ({ tools: offered().map(definitionOf) }));
  server.setRequestHandler('tools/call', async ({ params }, { mcpReq }) => {
    const tool = offered().find(({ name }) => name === params.name);
    if (tool === undefined) {
      throw new mcp.ProtocolError(mcp.ProtocolErrorCode.InvalidParams, `claw offers no tool named "${params.name}".`);
    }
    const input = (params.arguments ?? {}) as JsonObject;
    const { content, isError } = await host.tools.call(tool.name, input, mcpReq.signal);
    return { content: content.map(partOf), isError };
  });
  return server;
}

function definitionOf({ name, description, inputSchema, requiredPermission, access }: ToolManifest): mcp.Tool {
  const readOnlyHint = requiredPermission === 'read-only' && access?.asksWhenSet === undefined;
  return { name, description, inputSchema: inputSchema as mcp.Tool['inputSchema'], annotations: { readOnlyHint } };
}

function partOf(block: ContentBlock): mcp.ContentBlock {
  if (block.type === 'text') return block;
  const { data, media_type: mimeType } = block.source;
  if (block.type === 'image') return { type: 'image', data, mimeType };
  return { type: 'resource', resource: { uri: 'claw:document', mimeType, blob: data } };
}
