import { plainText } from '../../../lib/text/plain-text.ts';
import { textOf, type SessionEvent } from '../../../sdk/index.ts';

/** Writes a line for the person. Stdout is kept for the result. */
export function tell(text: string): void {
  process.stderr.write(`claw: ${plainText(text)}\n`);
}

/** Reports on stderr what the person should know of an event, and with `verbose` each call. */
export function diagnose(event: SessionEvent, verbose: boolean): void {
  if (event.type === 'notice') tell(event.text);
  if (event.type === 'retry') {
    tell(
      `${event.reason} Trying again in ${(event.delayMs / 1000).toFixed(1)} s (${event.attempt} of ${event.maxAttempts}).`,
    );
  }
  if (!verbose) return;
  if (event.type === 'tool_start') tell(`${event.call.name} ${event.summary}`);
  if (event.type === 'tool_end' && event.result.isError)
    tell(`${event.call.name} failed: ${textOf(event.result.content).slice(0, 300)}`);
  if (event.type === 'compaction_end') tell(`Compacted from ${event.tokensBefore} to ${event.tokensAfter} tokens.`);
}
