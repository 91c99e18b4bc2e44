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
  /** The offset at which each message ends. */
  ends: readonly number[];
}

interface Encoded {
  messages: Message[];
  buffer: Buffer;
  ends: number[];
}

/** A conversation is known by its first message, and its bytes are freed with it. */
const conversations = new WeakMap<Message, Encoded>();

/** Encodes only the messages that the conversation's last request did not have. */
export function encodeHistory(messages: readonly Message[]): EncodedHistory {
  const [first] = messages;
  if (first === undefined) return { bytes: Buffer.alloc(0), ends: [] };
  const encoded = commonStart(conversations.get(first), messages);
  conversations.set(first, encoded);
  for (const message of messages.slice(encoded.messages.length)) append(encoded, message);
  return { bytes: encoded.buffer.subarray(0, encoded.ends.at(-1)), ends: encoded.ends };
}

function commonStart(previous: Encoded | undefined, messages: readonly Message[]): Encoded {
  if (previous === undefined) return { messages: [], buffer: Buffer.alloc(0), ends: [] };
  const shared = previous.messages.findIndex((message, index) => message !== messages[index]);
  if (shared === -1) return previous;
  const ends = previous.ends.slice(0, shared);
  // The buffer is cut where the histories part, so the next message moves it: a request in flight may be sending the rest.
  return { messages: messages.slice(0, shared), buffer: previous.buffer.subarray(0, ends.at(-1)), ends };
}

function append(encoded: Encoded, message: Message): void {
  const start = encoded.ends.at(-1) ?? 0;
  const content = message.role === 'assistant' && message.author ? withoutReasoning(message.content) : message.content;
  const json = `${start === 0 ? '' : ','}${wellFormedJson({ role: message.role, content })}`;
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
