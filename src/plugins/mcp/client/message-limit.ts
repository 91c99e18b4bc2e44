const MAX_MESSAGE_MB = 32;
const NEWLINE = 10;

export function checkMessageSize(bytes: number): void {
  if (bytes > MAX_MESSAGE_MB * 2 ** 20) throw new Error(`it sent a message of more than ${MAX_MESSAGE_MB} MB`);
}

/** Passes on a server's bytes until one message is too long to hold. Each line is a message, or else the whole is. */
async function* boundedMessages(
  chunks: AsyncIterable<Uint8Array>,
  unit: 'line' | 'whole',
): AsyncGenerator<Uint8Array, void> {
  let size = 0;
  for await (const chunk of chunks) {
    size = unit === 'line' && chunk.includes(NEWLINE) ? 0 : size + chunk.length;
    checkMessageSize(size);
    yield chunk;
  }
}

export function boundedResponse(response: Response): Response {
  if (response.body === null) return response;
  const isStream = response.headers.get('content-type')?.includes('text/event-stream');
  const body = boundedMessages(response.body, isStream ? 'line' : 'whole');
  // Node takes any async iterable as a body, which the DOM's types do not say.
  return new Response(body as unknown as ReadableStream, response);
}
