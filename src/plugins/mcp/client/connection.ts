import { setTimeout as sleep } from 'node:timers/promises';
import type * as mcp from '@modelcontextprotocol/client';
import type { Context, Host, JsonObject, ToolOutput } from '../../../sdk/index.ts';
import type { ServerCatalog, ServerTool } from '../catalog.ts';
import { outputOf, promptTextOf, resourceLine } from './content.ts';
import { credentialsFor } from './credentials.ts';
import { Elicitor } from './elicitation.ts';
import { fetchCatalog } from './fetch-catalog.ts';
import { handshake, limitIn, type ServerEndpoint } from './handshake.ts';
import { requester, type Caller } from './requester.ts';

const CALL_TIMEOUT_MS = 120_000;
const REFRESH_WAIT_MS = 1000;

export interface McpConnection {
  callTool(tool: ServerTool, input: JsonObject, caller: Caller & Pick<Context, 'progress'>): Promise<ToolOutput>;
  listResources(cursor: string | undefined, caller: Caller): Promise<ToolOutput>;
  readResource(uri: string, caller: Caller): Promise<ToolOutput>;
  getPrompt(name: string, args: Record<string, string>, caller: Caller): Promise<string>;
  close(): Promise<void>;
}

export interface ConnectionEvents {
  /** What the server offers: once before `connect` resolves, and again when the server says that it changed. */
  onCatalog(catalog: ServerCatalog): void;
  onLost(error: Error): void;
}

export async function connect(
  host: Host,
  endpoint: ServerEndpoint,
  cancelled: AbortSignal,
  events: ConnectionEvents,
): Promise<McpConnection> {
  const timeout = endpoint.settings.timeout ?? limitIn(host, 'MCP_TOOL_TIMEOUT') ?? CALL_TIMEOUT_MS;
  const connected = Promise.withResolvers<void>();
  let refreshing = connected.promise;
  let isStale = false;

  function refresh(): void {
    if (isStale) return;
    isStale = true;
    refreshing = refreshing
      .then(async () => {
        isStale = false;
        events.onCatalog(await fetchCatalog(client, { timeout, signal: cancelled }));
      })
      // The last list stays, and a call to what is gone gets the server's own error.
      .catch(() => {});
  }

  const elicitor = new Elicitor(host, endpoint.name);
  const credentials = credentialsFor(host, endpoint.name, endpoint.settings);
  const handshaken = await handshake(host, endpoint, cancelled, { credentials, elicitor, onListChanged: refresh });
  const { client, link } = handshaken;
  const request = requester(endpoint, handshaken, elicitor, timeout, (cause) => {
    if (!cancelled.aborted) events.onLost(cause);
  });
  events.onCatalog(handshaken.catalog);
  connected.resolve();

  return {
    async callTool(tool, input, caller) {
      const onProgress = ({ message, progress: done, total }: mcp.Progress): void =>
        caller.progress(`${message ?? (total === undefined ? done : `${done} of ${total}`)}\n`);
      const toolDefinition = tool as mcp.Tool;
      const params = { name: tool.name, arguments: input };
      const result = await request(
        caller,
        (options) => client.callTool(params, { ...options, toolDefinition }),
        onProgress,
      );
      // A call may bring new tools, which the model can then use at once.
      await Promise.race([refreshing, sleep(REFRESH_WAIT_MS, undefined, { ref: false })]);
      return outputOf(result, host);
    },
    async listResources(cursor, caller) {
      const [page, templates] = await request(caller, (options) =>
        Promise.all([
          client.request({ method: 'resources/list', params: { cursor } }, options),
          // Templates are optional, and a server without them may not know the method.
          cursor === undefined ? client.listResourceTemplates(undefined, options).catch(() => undefined) : undefined,
        ]),
      );
      const lines = [
        ...page.resources.map((resource) => resourceLine(resource.uri, resource)),
        ...(templates?.resourceTemplates ?? []).map((template) => resourceLine(template.uriTemplate, template)),
        ...(page.nextCursor ? [`There are more. Next cursor: ${page.nextCursor}`] : []),
      ];
      return { content: lines.join('\n') || 'The server lists no resources.' };
    },
    async readResource(uri, caller) {
      const { contents } = await request(caller, (options) => client.readResource({ uri }, options));
      return outputOf({ content: contents.map((resource) => ({ type: 'resource', resource })) }, host);
    },
    async getPrompt(name, args, caller) {
      const { messages } = await request(caller, (options) => client.getPrompt({ name, arguments: args }, options));
      const parts = messages.map(({ content }) => content);
      const text = await promptTextOf(parts, host);
      if (text === '') throw new Error(`The MCP server "${endpoint.name}" sent a prompt with no text.`);
      return text;
    },
    close: () => link.close(),
  };
}
