import type { SessionEvent } from '../../../sdk/index.ts';

/** Live output is only a glimpse: the call's result has the rest. */
const PROGRESS_KEPT = 8000;

export function progressTail(text: string): string {
  return text.slice(-PROGRESS_KEPT).toWellFormed();
}

/** Adds an event to those not yet shown, joining pieces of text, so that a long stream takes little room. */
export function enqueue(events: SessionEvent[], event: SessionEvent): void {
  if (event.type === 'tool_progress') {
    const at = events.findLastIndex((other) => other.type !== 'tool_progress' || other.callId === event.callId);
    const earlier = events[at];
    if (earlier?.type === 'tool_progress') events[at] = { ...event, text: progressTail(earlier.text + event.text) };
    else events.push(event);
    return;
  }
  const last = events.at(-1);
  const isDelta = event.type === 'text_delta' || event.type === 'thinking_delta';
  if (isDelta && last?.type === event.type && last.parentCallId === event.parentCallId) {
    events[events.length - 1] = { ...event, text: last.text + event.text };
  } else {
    events.push(event);
  }
}

export interface EventSender {
  post(event: SessionEvent): void;
  /** Resolves once all that was posted has been sent, or the client has gone. */
  drained(): Promise<void>;
}

/** Sends events in order. A slow client gets larger pieces, and never holds up the turn. */
export function createEventSender(send: (event: SessionEvent) => Promise<void>): EventSender {
  let waiting: SessionEvent[] = [];
  let sending = Promise.resolve();

  async function sendWaiting(): Promise<void> {
    const events = waiting;
    waiting = [];
    for (const event of events) await send(event);
  }

  return {
    post(event) {
      // Sending fails only when the connection has closed, which is handled where it was opened.
      if (waiting.length === 0) sending = sending.then(sendWaiting).catch(() => {});
      enqueue(waiting, event);
    },
    drained: () => sending,
  };
}
