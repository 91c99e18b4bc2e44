import * as z from 'zod';
import { within } from '../../../lib/async/abort.ts';
import { serversOf } from '../../../plugins/mcp/index.ts';
import type { Server } from '../../../plugins/mcp/server.ts';
import type { Host, JsonObject, RuleList } from '../../../sdk/index.ts';
import { serverStatus, type ServerState } from '../headless/json-output.ts';
import { SERVER_WAIT_MS } from '../headless/json-stream.ts';
import { parsed, type Channel } from './channel.ts';
import type { InProcessServer } from './in-process-server.ts';
import type { ProgramSettings } from './program-settings.ts';

const POLICY_LISTS = {
  always_allow: 'allow',
  always_ask: 'ask',
  always_deny: 'deny',
  ask: 'ask',
  blocked: 'deny',
  allow: undefined,
} as const satisfies Record<string, RuleList | undefined>;

const serverEntry = z.object({
  type: z.string().optional(),
  timeout: z.int().min(1).max(86_400_000).optional().catch(undefined),
  tools: z
    .array(
      z.object({
        name: z.string(),
        permission_policy: z.enum(['always_allow', 'always_ask', 'always_deny']).optional(),
        org_max_permission: z.enum(['allow', 'ask', 'blocked']).optional(),
      }),
    )
    .default([]),
});

type AnyServer = Server | InProcessServer;

interface ServerChanges {
  added: string[];
  removed: string[];
}

/** The session's MCP servers as a program sees them: those of the settings, and its own. */
export class McpServers {
  readonly #host: Host;
  readonly #channel: Channel;
  readonly #settings: ProgramSettings;
  readonly #inProcess = new Map<string, InProcessServer>();
  /** The names of all that the program has given. */
  #given: string[] = [];
  /** Those of the `mcpServers` option that run outside the program. The SDK keeps each until `setMcpServers` has named it. */
  #kept: Record<string, JsonObject> = {};

  constructor(host: Host, channel: Channel, settings: ProgramSettings) {
    this.#host = host;
    this.#channel = channel;
    this.#settings = settings;
  }

  /** Takes the servers of the program's options. Those in its own process have the type `sdk`. */
  async start(configs: Record<string, JsonObject>): Promise<void> {
    await this.#set(configs);
    this.#kept = Object.fromEntries(Object.entries(configs).filter(([, { type }]) => type !== 'sdk'));
  }

  /** For `setMcpServers`. */
  async replace(configs: Record<string, JsonObject>): Promise<ServerChanges> {
    const kept = Object.fromEntries(Object.entries(this.#kept).filter(([name]) => !Object.hasOwn(configs, name)));
    const changes = await this.#set({ ...kept, ...configs });
    this.#kept = kept;
    return changes;
  }

  /** The server that has this tool. Programs trust a tool more if its source is `sdk`. */
  originOf(tool: string): { name: string; source: string } | undefined {
    const plugin = this.#host.tools.list().find(({ name }) => name === tool)?.plugin;
    if (!tool.startsWith('mcp__') || !plugin?.startsWith('mcp:')) return undefined;
    const name = plugin.slice('mcp:'.length);
    return { name, source: this.#inProcess.has(name) ? 'sdk' : this.#given.includes(name) ? 'dynamic' : 'settings' };
  }

  async #set(configs: Record<string, JsonObject>): Promise<ServerChanges> {
    const entries = Object.entries(configs).map(([name, { tools: _policies, ...config }]) => ({
      ...parsed(serverEntry, configs[name], `The MCP server "${name}"`),
      name,
      config,
    }));
    const [names, before] = [Object.keys(configs), this.#given];
    if (names.length === 0 && before.length === 0) return { added: [], removed: [] };
    const { plainPrefix, serverPrefixes } = await import('../../../plugins/mcp/names.ts');
    await this.#settings.change(this.#host, (live) => {
      live.mcpServers = Object.fromEntries(
        entries.flatMap(({ name, type, config }) => (type === 'sdk' ? [] : [[name, config]])),
      );
      for (const { name, tools } of entries) {
        for (const tool of tools) {
          const lists = [tool.permission_policy, tool.org_max_permission].flatMap(
            (one) => (one && POLICY_LISTS[one]) ?? [],
          );
          for (const list of lists) live.permissions[list].push(plainPrefix(name) + tool.name);
        }
      }
    });
    this.#given = names;

    const own = entries.filter(({ type }) => type === 'sdk');
    for (const [name, server] of this.#inProcess) {
      if (!own.some((entry) => entry.name === name) && this.#inProcess.delete(name)) await server.close();
    }
    const prefixes = serverPrefixes(names);
    for (const { name, timeout } of own.filter((entry) => !this.#inProcess.has(entry.name))) {
      if (this.#host.settings.get().mcpServers?.[name] !== undefined)
        throw new Error(`The settings also have an MCP server named "${name}". Rename one, or set strictMcpConfig.`);
      const { InProcessServer } = await import('./in-process-server.ts');
      const prefix = prefixes.get(name) ?? plainPrefix(name);
      this.#inProcess.set(name, new InProcessServer(this.#host, this.#channel, { name, prefix, timeout }));
    }
    return {
      added: names.filter((name) => !before.includes(name)),
      removed: before.filter((name) => !names.includes(name)),
    };
  }

  /** Waits for the program's own servers, and briefly for the others, so that a request has their tools. */
  async settled(signal: AbortSignal): Promise<ServerState[]> {
    const configured = await this.#configured();
    const connecting = configured.filter(({ status }) => status.state === 'connecting');
    await Promise.all([
      within(Promise.all(connecting.map((server) => server.settled())), SERVER_WAIT_MS, signal),
      ...this.#inProcess.values().map((server) => server.settled()),
    ]);
    return (await this.#all()).map(({ name, status }) => ({ name, state: status.state }));
  }

  async statuses(): Promise<{ name: string; status: string; error?: string; tools?: object[] }[]> {
    return (await this.#all()).map(({ name, status, catalog }) => ({
      name,
      status: serverStatus(status.state),
      error: 'reason' in status ? status.reason : undefined,
      tools:
        status.state === 'connected'
          ? catalog?.tools.map((tool) => ({ name: tool.name, description: tool.description }))
          : undefined,
    }));
  }

  async reconnect(name: string): Promise<void> {
    const server = (await serversOf(this.#host)).named(name);
    await server.reconnect();
    if (server.status.state !== 'connected') throw new Error(server.explain());
  }

  /** Takes a message that one of the program's servers has sent by itself, such as news of a new tool. */
  receive(name: string, message: unknown): void {
    const server = this.#inProcess.get(name);
    if (server === undefined) throw new Error(`The program has no MCP server named "${name}".`);
    server.receive(message);
  }

  async close(): Promise<void> {
    await Promise.all(this.#inProcess.values().map((server) => server.close()));
  }

  async #configured(): Promise<Server[]> {
    return Object.keys(this.#host.settings.get().mcpServers ?? {}).length === 0
      ? []
      : (await serversOf(this.#host)).all();
  }

  async #all(): Promise<AnyServer[]> {
    return [...(await this.#configured()), ...this.#inProcess.values()];
  }
}
