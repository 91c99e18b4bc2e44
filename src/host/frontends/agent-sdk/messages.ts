import { randomUuid } from '../../../lib/random-id.ts';
import { SKILLS_PLUGIN } from '../../../plugins/project-files/prompts/plugin.ts';
import { NO_SPENDING, type Host, type Reply, type SessionEvent, type TurnEnd } from '../../../sdk/index.ts';
import type { Session } from '../../session/contract.ts';
import { CallOrder } from '../headless/call-order.ts';
import { initLine, resultLine, streamLines, type ServerState } from '../headless/json-output.ts';
import { writeJson } from '../headless/output.ts';
import { endFields, requestErrorKind, turnErrorKind } from './failures.ts';
import { PartialCalls } from './partial-calls.ts';
import { SpendingReport } from './spending.ts';
import { answersInBlocks, shownName, shownWhole } from './tool-calls.ts';

export interface MessageOptions {
  forwardsSubagentText: boolean;
  replaysPrompts: boolean;
}

/** A message of the program's that starts a turn. */
export interface SentMessage {
  uuid: string;
  content: unknown;
}

export function writeSystem(host: Host, subtype: string, fields: object): Promise<void> {
  return writeJson({ type: 'system', subtype, ...fields, session_id: host.conversation.id(), uuid: randomUuid() });
}

/** Writes turns as stream-json does, but in Claude Code's names, and with a UUID for each message that a later run can find. */
export class MessageWriter {
  readonly #session: Session;
  readonly #host: Host;
  readonly #options: MessageOptions;
  readonly #order = new CallOrder();
  readonly #partialCalls: PartialCalls;
  readonly #spending: SpendingReport;
  #sent: SentMessage | undefined;
  #hasReplied = false;

  constructor(session: Session, options: MessageOptions) {
    this.#session = session;
    this.#host = session.host;
    this.#options = options;
    this.#partialCalls = new PartialCalls(session.host);
    this.#spending = new SpendingReport(session.host);
  }

  begin(sent: SentMessage | undefined, permissionMode: string, servers: ServerState[]): Promise<void> {
    const host = this.#host;
    this.#sent = sent;
    this.#hasReplied = false;
    return writeJson({
      ...initLine(host, servers),
      permissionMode,
      tools: host.tools.offered().map(({ name, aliases }) => shownName(name, aliases)),
      plugins: host.settings.claudePlugins().map(({ name, root }) => ({ name, path: root })),
      skills: host.tools.commands().flatMap(({ name, plugin }) => (plugin === SKILLS_PLUGIN ? name : [])),
      apiKeySource: host.workspace.env.ANTHROPIC_API_KEY ? 'ANTHROPIC_API_KEY' : 'none',
      claude_code_version: host.version,
      output_style: 'default',
    });
  }

  async write(event: SessionEvent): Promise<void> {
    this.#spending.observe(event);
    if (event.type === 'prompt') return this.#acknowledge(event.id);
    if (event.type === 'reply') this.#hasReplied = true;
    if (event.type === 'compaction_start') return writeSystem(this.#host, 'status', { status: 'compacting' });
    if (event.type === 'compaction_end') await writeSystem(this.#host, 'status', { status: null });
    for (const due of this.#order.due(event).flatMap((one) => this.#translate(one))) {
      const keepsBlocks = due.type === 'tool_end' && !due.result.isError && answersInBlocks(due.call);
      const lines = streamLines(due, this.#host.conversation.id(), keepsBlocks);
      const isInHistory = due.parentCallId === undefined && (due.type === 'reply' || due.type === 'tool_end');
      if (isInHistory) for (const { uuid } of lines) this.#session.bookmarks.add(uuid);
      for (const line of lines) await writeJson(line);
    }
  }

  async end(end: TurnEnd, text: string): Promise<void> {
    const host = this.#host;
    if (end.reason === 'error') await this.#say(end.error ?? text, turnErrorKind(end));
    else if (end.reason === 'done' && !this.#hasReplied && text !== '') await this.#say(text);
    const shown = { ...end, denials: end.denials.map((call) => shownWhole(call, host)) };
    await writeJson({
      ...resultLine(shown, resultText(end, text), host.conversation.id()),
      ...this.#spending.endTurn(end),
      ...endFields(end),
      user_message_uuid: this.#sent?.uuid,
    });
  }

  /** Many programs show only assistant messages, so a failure or a slash command's output is sent as one too. */
  async #say(text: string, error?: string): Promise<void> {
    const reply: Reply = {
      id: randomUuid(),
      model: '<synthetic>',
      content: [{ type: 'text', text }],
      stopReason: 'end_turn',
      usage: NO_SPENDING.usage,
      costUsd: 0,
    };
    for (const line of streamLines({ type: 'reply', reply }, this.#host.conversation.id()))
      await writeJson({ ...line, error });
  }

  async #acknowledge(promptId: string): Promise<void> {
    if (this.#sent === undefined) return;
    const { uuid, content } = this.#sent;
    this.#session.bookmarks.add(uuid, promptId);
    if (!this.#options.replaysPrompts) return;
    const common = { parent_tool_use_id: null, session_id: this.#host.conversation.id(), uuid };
    await writeJson({ type: 'user', message: { role: 'user', content }, ...common, isReplay: true });
  }

  #translate(event: SessionEvent): SessionEvent[] {
    const isMain = event.parentCallId === undefined;
    if (event.type === 'raw')
      return isMain ? this.#partialCalls.translate(event.event).map((one) => ({ ...event, event: one })) : [];
    if (event.type === 'retry') return [{ ...event, reason: requestErrorKind(event.status) }];
    if (event.type !== 'reply') return [event];
    const content = event.reply.content
      .filter(({ type }) => isMain || type === 'tool_use' || this.#options.forwardsSubagentText)
      .map((block) => (block.type === 'tool_use' ? shownWhole(block, this.#host) : block));
    return [{ ...event, reply: { ...event.reply, content } }];
  }
}

function resultText({ reason, structuredOutput }: TurnEnd, text: string): string {
  if (structuredOutput !== undefined) return JSON.stringify(structuredOutput);
  // The text of an interrupt names a flag of the command line.
  return reason === 'interrupted' ? '' : text;
}
