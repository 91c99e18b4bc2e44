import { once } from 'node:events';
import { jsonLine } from '../../../lib/json.ts';
import { plainText } from '../../../lib/text/plain-text.ts';
import { textOf, type SessionEvent } from '../../../sdk/index.ts';

/** Writes a line for the person. Stdout is kept for the result. */
export function tell(text: string): void {
  process.stderr.write(`claw: ${plainText(text)}\n`);
}

/** Reports on stderr what the person should know of an event, and with `verbose` each call and the words beside it. */
export function diagnose(event: SessionEvent, verbose: boolean): void {
  if (event.type === 'notice') tell(event.text);
  if (event.type === 'retry') {
    tell(
      `${event.reason} Trying again in ${(event.delayMs / 1000).toFixed(1)} s (${event.attempt} of ${event.maxAttempts}).`,
    );
  }
  if (!verbose) return;
  if (event.type === 'reply' && event.reply.stopReason === 'tool_use' && event.parentCallId === undefined) {
    const words = textOf(event.reply.content).trim();
    if (words !== '') tell(words);
  }
  if (event.type === 'tool_start') tell(`${event.call.name} ${event.summary}`);
  if (event.type === 'tool_end' && event.result.isError)
    tell(`${event.call.name} failed: ${textOf(event.result.content).slice(0, 300)}`);
  if (event.type === 'compaction_end') tell(`Compacted from ${event.tokensBefore} to ${event.tokensAfter} tokens.`);
}

export function writeJson(value: object): Promise<void> {
  return writeLine(jsonLine(value));
}

/** Waits for a slow reader. One that has gone away is reported through the stream's error event. */
export async function writeLine(line: string): Promise<void> {
  const { stdout } = process;
  if (stdout.errored || stdout.destroyed || stdout.write(line.endsWith('\n') ? line : `${line}\n`)) return;
  await once(stdout, 'drain').catch(() => {});
}
