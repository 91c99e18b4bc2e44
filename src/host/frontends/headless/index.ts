import { constants } from 'node:os';
import { messageOf } from '../../../lib/errors.ts';
import { plainText } from '../../../lib/text/plain-text.ts';
import type { SessionEvent, TurnEnd } from '../../../sdk/index.ts';
import type { Session } from '../../session/contract.ts';
import { EXIT_CODES, isReaderGone, stopSignal } from '../exit.ts';
import { viewText } from '../view-text.ts';
import { failureLine, resultLine } from './json-output.ts';
import type { JsonStream } from './json-stream.ts';
import { diagnose, tell, writeJson, writeLine } from './output.ts';

const SAVED = 'Interrupted. The work so far is saved: go on with --continue.';

export const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const;

export interface PrintOptions {
  format: (typeof OUTPUT_FORMATS)[number];
  /** Also tells each call on stderr. */
  verbose?: boolean;
}

export type TurnEvents = AsyncIterable<SessionEvent>;
/** A run's turns. Each is asked for when the one before it has ended. */
export type TurnSource = (session: Session, signal: AbortSignal) => Iterable<TurnEvents> | AsyncIterable<TurnEvents>;

/** Runs turns with nobody at the keyboard, and resolves to the exit code. */
export async function runHeadless(session: Session, turns: TurnSource, options: PrintOptions): Promise<number> {
  const stop = endOfRun();
  let exitCode: number = EXIT_CODES.done;
  session.subscribe((event) => diagnose(event, false));

  const stream =
    options.format === 'stream-json' ? new (await import('./json-stream.ts')).JsonStream(session.host) : undefined;
  await stream?.open();
  try {
    for await (const turn of turns(session, stop)) {
      const { end, text } = await readTurn(turn, stream, options.verbose && options.format === 'text');
      await stream?.flush();
      if (options.format === 'text') await printText(end, text);
      else await writeJson(resultLine(end, text, session.host.conversation.id()));
      exitCode = EXIT_CODES[end.reason] || exitCode;
      if (stop.aborted) break;
    }
  } finally {
    await stream?.flush();
  }
  return stop.aborted ? exitCodeOfStop(stop) : exitCode;
}

export function printFailure(error: unknown): Promise<void> {
  return writeJson(failureLine(messageOf(error)));
}

/** Aborts when the process is asked to end. A reader that has gone away ends the run as SIGPIPE would. */
export function endOfRun(): AbortSignal {
  const broken = new AbortController();
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => broken.abort(isReaderGone(error) ? 'SIGPIPE' : error));
  return AbortSignal.any([stopSignal(), broken.signal]);
}

export function exitCodeOfStop(stop: AbortSignal): number {
  const signalNumber = Object.entries(constants.signals).find(([name]) => name === stop.reason)?.[1];
  return signalNumber === undefined ? EXIT_CODES.error : 128 + signalNumber;
}

/** `text` is the model's answer, or else what a slash command showed. */
export async function readTurn(
  turn: TurnEvents,
  stream: Pick<JsonStream, 'write'> | undefined,
  verbose = false,
): Promise<{ end: TurnEnd; text: string }> {
  const shown: string[] = [];
  let isModelTurn = false;
  for await (const event of turn) {
    diagnose(event, verbose);
    if (event.type === 'prompt' || event.type === 'wake') isModelTurn = true;
    if (event.type === 'output') shown.push(event.views.map(viewText).join('\n\n'));
    if (isModelTurn) for (const text of shown.splice(0)) tell(text);
    if (event.type !== 'turn_end') await stream?.write(event);
    else if (!isModelTurn) return { end: event, text: shown.join('\n\n') };
    else return { end: event, text: event.reason === 'interrupted' ? SAVED : event.text };
  }
  throw new Error('The turn had no end.');
}

async function printText(end: TurnEnd, text: string): Promise<void> {
  const refused = [...new Set(end.denials.map(({ name }) => name))].join(', ');
  if (refused !== '')
    tell(
      `Some calls were refused (${refused}). --allowedTools and --permission-mode allow more, but not what a hook or a deny rule refuses.`,
    );
  if (end.reason !== 'done') return tell(end.error ?? (text || 'Interrupted.'));
  const result = end.structuredOutput === undefined ? text : JSON.stringify(end.structuredOutput);
  if (result !== '') await writeLine(process.stdout.isTTY ? plainText(result) : result);
}
