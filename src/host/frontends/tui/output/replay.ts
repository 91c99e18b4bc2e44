import type { SessionEvent } from '../../../../sdk/index.ts';
import { plural } from '../text.ts';
import type { Transcript } from './transcript.ts';

const SHOWN_EVENTS = 100;

/** Draws the end of a resumed conversation, so that the time it takes does not grow with the history. */
export function showHistory(history: Iterable<SessionEvent>, transcript: Transcript): void {
  const events = [...history];
  const earliest = Math.max(0, events.length - SHOWN_EVENTS);
  const firstPrompt = events.slice(earliest).findIndex((event) => event.type === 'prompt');
  const shown = events.splice(earliest + Math.max(0, firstPrompt));
  const hidden = events.filter((event) => event.type === 'prompt' || event.type === 'reply').length;
  if (hidden > 0) transcript.notice('info', `${plural(hidden, 'earlier message')} not shown. /export writes them all.`);
  for (const event of shown) transcript.show(event);
}
