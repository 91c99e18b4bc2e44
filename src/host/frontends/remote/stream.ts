import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';

/** Room for a long conversation with its images, which an attaching terminal is sent in one piece. */
const MAX_MESSAGE_BYTES = 256 * 2 ** 20;

export function acpStream(input: Readable, output: Writable): acp.Stream {
  const bytes = Readable.toWeb(input) as ReadableStream<Uint8Array>;
  return acp.ndJsonStream(Writable.toWeb(output), bytes, { maxMessageBytes: MAX_MESSAGE_BYTES });
}
