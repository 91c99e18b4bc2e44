import { crc32 } from 'node:zlib';

const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
const withChecksum = (bytes) => Buffer.concat([bytes, uint32(crc32(bytes))]);

/** One message of AWS's binary event stream. */
export function frame(headers, payload) {
  const head = Buffer.concat(
    Object.entries(headers).map(([name, value]) =>
      Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]),
    ),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = withChecksum(Buffer.concat([uint32(head.length + body.length + 16), uint32(head.length)]));
  return withChecksum(Buffer.concat([prelude, head, body]));
}
export const chunk = (event) =>
  frame({ ':message-type': 'event', ':event-type': 'chunk' }, { bytes: btoa(JSON.stringify(event)) });
export const sendFrames = (response, frames) =>
  response.writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' }).end(Buffer.concat(frames));
