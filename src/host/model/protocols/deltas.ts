import type { ModelEvent } from '../contract.ts';

/** Adds a delta to a list of events, joined to the last one if that is of its kind. Each event costs every listener work. */
export function addDelta(events: ModelEvent[], type: 'text_delta' | 'thinking_delta', text: string): void {
  const last = events.at(-1);
  if (last?.type === type) last.text += text;
  else if (text !== '') events.push({ type, text });
}
