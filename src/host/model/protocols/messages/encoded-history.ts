import { withoutReasoning, type Message } from '../../../../sdk/index.ts';

/** JSON that the API accepts: it refuses half of a surrogate pair, which cutting a string can leave. */
export function wellFormedJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (!json.includes('\\ud')) return json;
  // `stringify` escapes no surrogate but a lone one. Matching `\\` too keeps an escaped backslash from starting one.
  return json.replaceAll(/\\\\|\\ud[89a-f]../g, (escape) => (escape === '\\\\' ? escape : '\uFFFD'));
}

export interface EncodedHistory {
  /** The messages as JSON, with commas between them. */
  bytes: Buffer;
  /** The offset at which each message ends, with the `system` message that was split off it. */
  ends: readonly number[];
}

interface Encoded {
  hasSystemNotes: boolean;
  messages: Message[];
  buffer: Buffer;
  ends: number[];
}

/** A conversation is known by its first message, and its bytes are freed with it. */
const conversations = new WeakMap<Message, Encoded>();

/** Encodes only the messages that the conversation's last request did not have. */
export function encodeHistory(messages: readonly Message[], hasSystemNotes: boolean): EncodedHistory {
  const [first] = messages;
  if (first === undefined) return { bytes: Buffer.alloc(0), ends: [] };
  const encoded = commonStart(conversations.get(first), messages, hasSystemNotes);
  conversations.set(first, encoded);
  for (const message of messages.slice(encoded.messages.length)) append(encoded, message);
  return { bytes: encoded.buffer.subarray(0, encoded.ends.at(-1)), ends: encoded.ends };
}

function commonStart(previous: Encoded | undefined, messages: readonly Message[], hasSystemNotes: boolean): Encoded {
  if (previous?.hasSystemNotes !== hasSystemNotes)
    return { hasSystemNotes, messages: [], buffer: Buffer.alloc(0), ends: [] };
  const shared = previous.messages.findIndex((message, index) => message !== messages[index]);
  if (shared === -1) return previous;
  const ends = previous.ends.slice(0, shared);
  // The buffer is cut where the histories part, so the next message moves it: a request in flight may be sending the rest.
  return {
    hasSystemNotes,
    messages: messages.slice(0, shared),
    buffer: previous.buffer.subarray(0, ends.at(-1)),
    ends,
  };
}

function append(encoded: Encoded, message: Message): void {
  const start = encoded.ends.at(-1) ?? 0;
  const json = `${start === 0 ? '' : ','}${wireMessages(message, encoded.hasSystemNotes).map(wellFormedJson).join(',')}`;
  const end = start + Buffer.byteLength(json);
  if (end > encoded.buffer.length) {
    const larger = Buffer.allocUnsafeSlow(end * 2);
    encoded.buffer.copy(larger, 0, 0, start);
    encoded.buffer = larger;
  }
  encoded.buffer.write(json, start);
  encoded.messages.push(message);
  encoded.ends.push(end);
}

/** Whether claw's instructions can leave a message. A `system` message must follow one of the user's. */
export function splitsOffInstructions(message: Message | undefined): boolean {
  return (
    message?.role === 'user' &&
    message.instructions !== undefined &&
    message.instructions.length < message.content.length
  );
}

function wireMessages(message: Message, hasSystemNotes: boolean): { role: string; content: readonly object[] }[] {
  const { role, content } = message;
  if (role === 'assistant') return [{ role, content: message.author ? withoutReasoning(content) : content }];
  if (!hasSystemNotes || !splitsOffInstructions(message)) return [{ role, content }];
  return [
    { role, content: content.filter((_, index) => !message.instructions?.includes(index)) },
    { role: 'system', content: content.filter((_, index) => message.instructions?.includes(index)) },
  ];
}
