import { encodingOf } from '../../../lib/files/file-text.ts';
import { crToLf, hasOnlyCr } from './line-endings.ts';

/** A text file's bytes as UTF-8 with no byte order mark, in which each line ends at a line feed. */
export function* plainChunks(chunks: Iterable<Buffer>): Generator<Buffer> {
  // The first chunk tells whether lines end in a carriage return alone.
  let isCrOnly: boolean | undefined;
  for (const chunk of utf8Chunks(chunks)) {
    isCrOnly ??= hasOnlyCr(chunk);
    yield isCrOnly ? Buffer.from(crToLf(chunk.toString('latin1')), 'latin1') : chunk;
  }
}

function* utf8Chunks(chunks: Iterable<Buffer>): Generator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let isFirst = true;
  for (let chunk of chunks) {
    if (isFirst) {
      const { name, bom } = encodingOf(chunk);
      if (name !== 'utf-8') decoder = new TextDecoder(name);
      [chunk, isFirst] = [chunk.subarray(bom.length), false];
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
}
