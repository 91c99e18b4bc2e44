import path from 'node:path';
import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

const READER = path.resolve(import.meta.dirname, '../../src/host/model/protocols/vendors/server-events.ts');

/**
 * The OpenAI SDK goes over a stream twice, byte by byte, and copies and decodes each line by itself. That was most of
 * the work of a long reply, so it gets the parser that reads Claude's streams.
 */
export const fastOpenAiStream: Plugin = rewrite('fast-openai-stream', /node_modules\/openai\/core\/streaming\.mjs$/, {
  "the OpenAI SDK's call of _iterSSEMessages": (code) =>
    code.replace('messages = _iterSSEMessages(response, controller)', 'messages = serverEvents(response)'),
  "the OpenAI SDK's class Stream": (code) =>
    code.replace('export class Stream ', `import { serverEvents } from ${JSON.stringify(READER)};\n$&`),
});
