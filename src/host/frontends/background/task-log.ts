import { plainText } from '../../../lib/text/plain-text.ts';
import { textOf, type SessionEvent, type ToolResult } from '../../../sdk/index.ts';
import { viewText } from '../view-text.ts';

const RESULT_LINES = 5;
const RESULT_CHARS = 500;

/** Writes what a task does to stdout, as plain text for `claw logs`. */
export class TaskLog {
  #isMidLine = false;

  constructor() {
    // A full disk must not end the work as well as its log.
    process.stdout.on('error', () => {});
  }

  show(event: SessionEvent): void {
    if (event.type === 'text_delta' && event.parentCallId === undefined) return this.#write(event.text);
    const text = lineOf(event);
    if (text !== undefined) this.line(event.parentCallId === undefined ? text : text.replaceAll(/^/gm, '    '));
  }

  line(text: string): void {
    this.#write(`${this.#isMidLine ? '\n' : ''}${text}\n`);
  }

  #write(text: string): void {
    if (text !== '') this.#isMidLine = !text.endsWith('\n');
    process.stdout.write(plainText(text));
  }
}

function lineOf(event: SessionEvent): string | undefined {
  switch (event.type) {
    case 'prompt':
      return event.parentCallId === undefined ? event.text.replaceAll(/^/gm, '> ') : undefined;
    case 'tool_start':
      return `● ${event.call.name} ${event.summary}`.trimEnd();
    case 'tool_end':
      return event.result.isError ? failureOf(event.result) : undefined;
    case 'output':
      return event.views.map(viewText).join('\n');
    case 'notice':
      return `${event.level}: ${event.text}`;
    case 'retry':
      return `warning: ${event.reason} Trying again (${event.attempt} of ${event.maxAttempts}).`;
    case 'turn_end':
      return `[${event.reason}]${event.error === undefined ? '' : ` ${event.error}`}`;
    default:
      return undefined;
  }
}

function failureOf({ content }: ToolResult): string {
  const lines = textOf(content).trim().slice(-RESULT_CHARS).split('\n').slice(-RESULT_LINES);
  return `  failed: ${lines.join('\n  ')}`;
}
