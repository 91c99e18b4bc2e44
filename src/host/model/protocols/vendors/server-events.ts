// The build gives this to the OpenAI SDK in place of its own reader (scripts/bundling/fast-openai-stream.ts).
import { createParser, type EventSourceMessage } from 'eventsource-parser';

/** The events of a streamed response. It needs no signal, since an abort makes the body of claw's transport fail. */
export async function* serverEvents(response: Response): AsyncGenerator<EventSourceMessage, void> {
  const events: EventSourceMessage[] = [];
  const parser = createParser({ onEvent: (event) => events.push(event) });
  const decoder = new TextDecoder();
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const event of events.splice(0)) yield event;
  }
  // Some servers leave out the blank line that ends the last event.
  parser.feed('\n\n');
  yield* events;
}
