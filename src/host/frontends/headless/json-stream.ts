import { setTimeout as sleep } from 'node:timers/promises';
import { jsonLine } from '../../../lib/json.ts';
import type { Host, SessionEvent } from '../../../sdk/index.ts';
import { initLine, streamLines, type ServerState } from './json-output.ts';
import { writeJson, writeLine } from './output.ts';

/** How long lines are held back, so that the first can say how the MCP servers are. The turn does not wait. */
const SERVER_WAIT_MS = 3000;

type ToolEnd = Extract<SessionEvent, { type: 'tool_end' }>;

/** Writes `--output-format stream-json`: the init line first, and tool results in the order of their calls. */
export class JsonStream {
  readonly #host: Host;
  #servers: () => ServerState[] = () => [];
  /** The lines that wait for the init line. */
  #held: object[] | undefined = [];
  /** Each agent's calls whose results are not written yet, in order. */
  readonly #calls = new Map<string | undefined, Map<string, ToolEnd | undefined>>();

  constructor(host: Host) {
    this.#host = host;
  }

  async open(): Promise<void> {
    if (Object.keys(this.#host.settings.get().mcpServers ?? {}).length === 0) return this.flush();
    const servers = await (await import('../../../plugins/mcp/index.ts')).serversOf(this.#host);
    this.#servers = () => servers.all().map(({ name, status }) => ({ name, state: status.state }));
    const settled = Promise.all(servers.all().map((server) => server.settled()));
    void Promise.race([settled, sleep(SERVER_WAIT_MS, undefined, { ref: false })]).then(() => this.flush());
  }

  /** Writes the init line and what waited for it, unless that has been done. */
  async flush(): Promise<void> {
    if (this.#held === undefined) return;
    const lines = [initLine(this.#host, this.#servers()), ...this.#held];
    this.#held = undefined;
    await writeLine(lines.map(jsonLine).join(''));
  }

  async write(event: SessionEvent): Promise<void> {
    const sessionId = this.#host.conversation.id();
    for (const line of this.#inCallOrder(event).flatMap((due) => streamLines(due, sessionId))) {
      if (this.#held === undefined) await writeJson(line);
      else this.#held.push(line);
    }
  }

  #inCallOrder(event: SessionEvent): SessionEvent[] {
    if (event.type !== 'tool_start' && event.type !== 'tool_end') return [event];
    const calls = this.#calls.get(event.parentCallId) ?? new Map<string, ToolEnd | undefined>();
    this.#calls.set(event.parentCallId, calls.set(event.call.id, event.type === 'tool_end' ? event : undefined));
    const due: ToolEnd[] = [];
    for (const [id, end] of calls) {
      if (end === undefined) break;
      due.push(end);
      calls.delete(id);
    }
    return due;
  }
}
