import { isDeepStrictEqual } from 'node:util';
import type * as acp from '@agentclientprotocol/sdk';
import { fenced } from '../../../lib/text/backticks.ts';
import { isAtWork, textOf, type Host, type Notice, type SessionEvent } from '../../../sdk/index.ts';
import { progressTail } from '../remote/event-queue.ts';
import { viewText } from '../view-text.ts';
import { availableCommands, Controls } from './controls.ts';
import type { Display } from './display.ts';
import { describeCall, markdownContent, resultContent, viewMarkdown } from './tool-calls.ts';
import { usageUpdate } from './usage.ts';

type ChunkKind = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';

function chunk(sessionUpdate: ChunkKind, text: string): acp.SessionUpdate {
  return { sessionUpdate, content: { type: 'text', text } };
}

type Selected = ReturnType<Controls['values']> & { modelCount: number };

function selectedIn(controls: Controls): Selected {
  return { ...controls.values(), modelCount: controls.otherModels.length };
}

/** Turns a session's events into an editor's updates. It remembers what the editor already knows. */
export class EditorUpdates {
  readonly #host: Host;
  readonly #display: Display;
  /** The live output of each call that is under way. */
  readonly #output = new Map<string, string>();
  /** The calls that have returned, and whose job or subagent has yet to end. */
  readonly #stillRunning = new Set<string>();
  #selected: Selected;
  #commands = '';
  /** Whether the next text follows an earlier reply of this turn. */
  #owesBreak = false;

  constructor(host: Host, display: Display) {
    this.#host = host;
    this.#display = display;
    this.#selected = selectedIn(Controls.of(host));
  }

  /** The calls of a subagent in the background are not shown. */
  readonly isShown = (callId: string): boolean => this.#output.has(callId);

  /** For an event of the history, whose prompts and replies this editor has not seen streamed. */
  ofPast(event: SessionEvent): acp.SessionUpdate[] {
    if (event.type === 'prompt') return [chunk('user_message_chunk', event.text)];
    if (event.type !== 'reply') return this.of(event);
    const first = event.reply.content.find(({ type }) => type === 'text');
    return event.reply.content.flatMap((block) => {
      if (block.type === 'text')
        return [chunk('agent_message_chunk', block === first ? block.text : `\n\n${block.text}`)];
      return block.type === 'thinking' && block.thinking ? [chunk('agent_thought_chunk', block.thinking)] : [];
    });
  }

  of(event: SessionEvent): acp.SessionUpdate[] {
    // Of a subagent, the editor sees the calls and the final answer.
    if (event.parentCallId !== undefined && !event.type.startsWith('tool_')) return [];
    switch (event.type) {
      case 'text_delta':
        return [chunk('agent_message_chunk', this.#takeBreak() + event.text)];
      case 'reply':
        this.#owesBreak ||= this.#display.isPlainText && textOf(event.reply.content) !== '';
        return [];
      case 'thinking_delta':
        return event.text === '' ? [] : [chunk('agent_thought_chunk', event.text)];
      case 'output': {
        const texts = event.views.map(this.#display.isPlainText ? viewText : viewMarkdown);
        return [chunk('agent_message_chunk', `\n\n${texts.join('\n\n')}\n\n`)];
      }
      case 'tool_start':
        this.#output.set(event.call.id, '');
        return [
          {
            sessionUpdate: 'tool_call',
            status: 'in_progress',
            ...describeCall(this.#host, event.call, event.summary, event.paths),
          },
        ];
      case 'tool_progress':
        return [this.#progress(event.callId, event.text)];
      case 'tool_end':
        this.#output.delete(event.call.id);
        if (event.result.isStillRunning) this.#stillRunning.add(event.call.id);
        return [
          {
            sessionUpdate: 'tool_call_update',
            toolCallId: event.call.id,
            status: event.result.isError ? 'failed' : event.result.isStillRunning ? 'in_progress' : 'completed',
            content: resultContent(event.result, this.#host.workspace.cwd, !this.#display.isPlainText),
            rawOutput: textOf(event.result.content),
          },
          ...this.#taskEnds(),
        ];
      case 'todos':
        return [
          {
            sessionUpdate: 'plan',
            entries: event.todos.map(({ content, status }) => ({ content, status, priority: 'medium' })),
          },
        ];
      case 'status':
        return [...this.#taskEnds(), ...this.#selectorChanges(), usageUpdate(event.status), ...this.#commandChanges()];
      case 'notice':
        return [this.#notice(event.level, event.text)];
      case 'retry':
        return [this.#notice('warning', `${event.reason} Trying again (${event.attempt} of ${event.maxAttempts}).`)];
      case 'compaction_end':
        return [this.#notice('info', 'The conversation was summarised to make room.')];
      case 'turn_end':
        this.#owesBreak = false;
        // A stop reason goes to the editor in place of the error, and carries no words.
        return [
          ...(event.stopReason && event.error ? [this.#notice('error', event.error)] : []),
          usageUpdate(this.#host.conversation.status(), event),
          ...this.#commandChanges(),
        ];
      default:
        return [];
    }
  }

  #takeBreak(): string {
    const text = this.#owesBreak ? '\n\n' : '';
    this.#owesBreak = false;
    return text;
  }

  /** Content takes the place of the content before it, so it has to repeat the output so far. */
  #progress(toolCallId: string, text: string): acp.SessionUpdate {
    const update = { sessionUpdate: 'tool_call_update', toolCallId, status: 'in_progress' } as const;
    if (!this.#display.isEditor) {
      return { ...update, _meta: { terminal_output_delta: { terminal_id: toolCallId, data: text } } };
    }
    const output = progressTail((this.#output.get(toolCallId) ?? '') + text);
    this.#output.set(toolCallId, output);
    return { ...update, content: [markdownContent(fenced(output))] };
  }

  /** The protocol has no status for a stopped call, nor for one whose outcome an earlier claw took with it. */
  *#taskEnds(): Generator<acp.SessionUpdate> {
    const tasks = this.#stillRunning.size > 0 ? this.#host.tasks.list() : [];
    for (const toolCallId of this.#stillRunning) {
      const task = tasks.find(({ callId }) => callId === toolCallId);
      if (task !== undefined && isAtWork(task)) continue;
      this.#stillRunning.delete(toolCallId);
      yield {
        sessionUpdate: 'tool_call_update',
        toolCallId,
        status: task?.state === 'failed' ? 'failed' : 'completed',
      };
    }
  }

  #notice(severity: Notice['level'], title: string): acp.SessionUpdate {
    if (this.#display.showsNotices) return { sessionUpdate: 'notice', severity, title };
    return chunk('agent_message_chunk', `\n\n${title.replaceAll(/^/gm, '> ')}\n\n`);
  }

  *#selectorChanges(): Generator<acp.SessionUpdate> {
    const controls = Controls.of(this.#host);
    const [before, now] = [this.#selected, selectedIn(controls)];
    this.#selected = now;
    if (now.mode !== before.mode) yield { sessionUpdate: 'current_mode_update', currentModeId: now.mode };
    if (!isDeepStrictEqual(now, before))
      yield { sessionUpdate: 'config_option_update', configOptions: controls.options(this.#display) };
  }

  /** Commands come and go, as when an MCP server connects. */
  #commandChanges(): acp.SessionUpdate[] {
    const commands = availableCommands(this.#host);
    const known = this.#commands;
    this.#commands = JSON.stringify(commands);
    return known === this.#commands
      ? []
      : [{ sessionUpdate: 'available_commands_update', availableCommands: commands }];
  }
}
