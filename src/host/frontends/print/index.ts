import { once } from 'node:events';
import { constants } from 'node:os';
import { messageOf } from '../../../sdk/errors.ts';
import type { TurnEnd } from '../../../sdk/index.ts';
import { plainText } from '../../../sdk/plain-text.ts';
import type { Prompt, Session } from '../../contract.ts';
import { EXIT_CODES } from '../exit-codes.ts';
import { stopSignal } from '../stop-signal.ts';
import { viewText } from '../view-text.ts';
import { diagnose, tell } from './diagnostics.ts';
import { failureLine, initLine, resultLine, streamLines } from './json-output.ts';

export const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const;

export interface PrintOptions {
  format: (typeof OUTPUT_FORMATS)[number];
  /** Also tells each call on stderr. */
  verbose?: boolean;
}

/** Runs prompts with nobody at the keyboard, and resolves to the exit code. */
export async function runHeadless(
  session: Session,
  prompts: (signal: AbortSignal) => Iterable<Prompt> | AsyncIterable<Prompt>,
  options: PrintOptions,
): Promise<number> {
  const closedPipe = new AbortController();
  const stop = AbortSignal.any([stopSignal(), closedPipe.signal]);
  let exitCode: number = EXIT_CODES.done;
  process.stdout.on('error', () => closedPipe.abort('SIGPIPE'));
  process.stderr.on('error', () => {});
  session.subscribe((event) => diagnose(event, false));

  if (options.format === 'stream-json') await writeJson(initLine(session.host));
  for await (const prompt of prompts(stop)) {
    const { reason } = await printTurn(session, prompt, options, stop);
    exitCode = EXIT_CODES[reason] || exitCode;
    if (stop.aborted) break;
  }
  const signalNumber = Object.entries(constants.signals).find(([name]) => name === stop.reason)?.[1];
  return signalNumber === undefined ? exitCode : 128 + signalNumber;
}

/** A script that asked for JSON gets a result even when no turn could run. */
export async function reportFailure(error: unknown, format: PrintOptions['format']): Promise<never> {
  if (format !== 'text') await writeJson(failureLine(messageOf(error)));
  throw error;
}

async function printTurn(
  session: Session,
  prompt: Prompt,
  { format, verbose = false }: PrintOptions,
  signal: AbortSignal,
): Promise<TurnEnd> {
  const { conversation } = session.host;
  /** What a slash command shows is the turn's result, unless the model goes on to give one. */
  const shown: string[] = [];
  let isModelTurn = false;
  for await (const event of session.prompt(prompt, signal)) {
    diagnose(event, verbose && format === 'text');
    if (event.type === 'prompt') isModelTurn = true;
    if (event.type === 'output') shown.push(event.views.map(viewText).join('\n\n'));
    if (isModelTurn) for (const text of shown.splice(0)) tell(text);
    if (event.type === 'turn_end') {
      const text = isModelTurn ? event.text : shown.join('\n\n');
      await (format === 'text' ? printText(event, text) : writeJson(resultLine(event, text, conversation.id())));
      return event;
    }
    if (format === 'stream-json') for (const line of streamLines(event, conversation.id())) await writeJson(line);
  }
  throw new Error('The turn had no end.');
}

async function printText(end: TurnEnd, text: string): Promise<void> {
  const refused = [...new Set(end.denials.map(({ name }) => name))].join(', ');
  if (refused !== '') tell(`Some calls were refused (${refused}). --allowedTools and --permission-mode allow more.`);
  if (end.reason !== 'done')
    return tell(end.error ?? (text || 'Interrupted. The work so far is saved: go on with --continue.'));
  const result = end.structuredOutput === undefined ? text : JSON.stringify(end.structuredOutput);
  if (result !== '') await write(process.stdout.isTTY ? plainText(result) : result);
}

function writeJson(value: object): Promise<void> {
  return write(JSON.stringify(value));
}

async function write(line: string): Promise<void> {
  const { stdout } = process;
  if (stdout.errored || stdout.destroyed || stdout.write(line.endsWith('\n') ? line : `${line}\n`)) return;
  // A reader that has gone away is reported through the stream's error event.
  await once(stdout, 'drain').catch(() => {});
}
