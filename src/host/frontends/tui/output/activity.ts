import type { SessionEvent, Todo } from '../../../../sdk/index.ts';
import { accent, dim, yellow } from '../style.ts';
import { fit, flow, lastDrawn, oneLine, plural, shortCount, shortDuration } from '../text.ts';
import { callRow, outputRows } from './tool-call.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_STEP_MS = 120;
const KEPT_OUTPUT_CHARS = 4000;
const MAX_OUTPUT_ROWS = 5;

interface RunningCall {
  name: string;
  summary: string;
  output: string;
  /** How many calls its subagent has made. */
  steps: number;
}

/** What a turn is doing now: the running calls with their output, and a row with the phase and the time. */
export class Activity {
  readonly #startedAt = Date.now();
  readonly #calls = new Map<string, RunningCall>();
  readonly #signal: AbortSignal;
  #phase: string | undefined;
  #retry: { at: number; count: string; reason: string } | undefined;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
  }

  track(event: SessionEvent): void {
    if (event.parentCallId !== undefined) return this.#trackSubagent(event.parentCallId, event);
    switch (event.type) {
      case 'tool_start':
        this.#calls.set(event.call.id, { name: event.call.name, summary: event.summary, output: '', steps: 0 });
        return;
      case 'tool_progress': {
        const call = this.#calls.get(event.callId);
        if (call) call.output = (call.output + event.text).slice(-KEPT_OUTPUT_CHARS);
        return;
      }
      case 'tool_end':
        this.#calls.delete(event.call.id);
        return;
      case 'retry':
        this.#phase = undefined;
        this.#retry = {
          at: Date.now() + event.delayMs,
          count: `${event.attempt} of ${event.maxAttempts}`,
          reason: event.reason,
        };
        return;
      case 'thinking_delta':
        return this.#enter('Thinking');
      case 'input_progress':
        return this.#enter(`Preparing ${oneLine(event.tool)}, ${shortCount(event.chars)} characters`);
      case 'compaction_start':
        return this.#enter('Compacting');
      case 'text_delta':
      case 'reply':
      case 'compaction_end':
        return this.#enter(undefined);
      default:
    }
  }

  rows(todos: Todo[], width: number, maxRows: number): string[] {
    const now = Date.now();
    const spinner = accent(SPINNER.charAt(Math.floor(now / SPINNER_STEP_MS) % SPINNER.length));
    const task = todos.find((todo) => todo.status === 'in_progress')?.activeForm;
    const phase = this.#signal.aborted
      ? 'Stopping'
      : (this.#retryPhase(now) ?? this.#phase ?? oneLine(task ?? 'Working'));
    const pieces = [`${spinner} ${phase}`, dim(shortDuration(now - this.#startedAt)), dim('esc interrupts')];
    const reason = this.#retry ? outputRows([oneLine(this.#retry.reason)], width) : [];
    const calls = this.#callRows(width, maxRows - 2);
    return [...calls, ...(calls.length > 0 ? [''] : []), ...flow(pieces, width).slice(0, 1), ...reason];
  }

  #enter(phase: string | undefined): void {
    this.#phase = phase;
    this.#retry = undefined;
  }

  #retryPhase(now: number): string | undefined {
    if (this.#retry === undefined) return undefined;
    const seconds = Math.ceil((this.#retry.at - now) / 1000);
    return yellow(`Retry ${this.#retry.count}${seconds > 0 ? ` in ${seconds}s` : ''}`);
  }

  #trackSubagent(callId: string, event: SessionEvent): void {
    const parent = this.#calls.get(callId);
    if (parent === undefined) return;
    if (event.type === 'retry') parent.output = `Retrying: ${oneLine(event.reason)}`;
    if (event.type !== 'tool_start') return;
    parent.steps++;
    parent.output = oneLine(`${event.call.name} ${event.summary}`);
  }

  #callRows(width: number, maxRows: number): string[] {
    const calls = [...this.#calls.values()];
    const shown = calls.length > maxRows ? calls.slice(0, Math.max(0, maxRows - 1)) : calls;
    const writers = shown.filter((call) => call.output !== '').length;
    const rowsEach = Math.min(MAX_OUTPUT_ROWS, Math.floor((maxRows - calls.length) / Math.max(1, writers)));
    const rows = shown.flatMap(({ name, summary, output, steps }) => [
      callRow(accent('●'), name, summary, steps > 0 ? dim(plural(steps, 'call')) : '', width),
      ...outputRows(lastLines(output, rowsEach), width),
    ]);
    const hidden = calls.length - shown.length;
    return hidden > 0 ? [...rows, fit(dim(`  and ${plural(hidden, 'more call')}`), width)] : rows;
  }
}

function lastLines(output: string, count: number): string[] {
  if (count <= 0 || output.trim() === '') return [];
  return lastDrawn(output.trimEnd()).split('\n').slice(-count);
}
