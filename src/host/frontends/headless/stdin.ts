import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { decode, isBinary } from '../../../lib/files/file-text.ts';

const MAX_BYTES = 10 * 2 ** 20;
/** How long a run that has its prompt waits for a pipe to start, and then to go on. */
const FIRST_BYTE_MS = 3000;
const SILENCE_MS = 15_000;

export function isStdinPiped(): boolean {
  const stats = fs.fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isFile();
}

/** All of stdin. Unless `patient`, it gives up on a silent pipe, keeps what came, and says so to the user and the model. */
export async function readStdin(patient: boolean, warn: (text: string) => void): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  let isCut = false;
  await new Promise<void>((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const stop = (error?: Error): void => {
      clearTimeout(timer);
      process.stdin.destroy();
      if (error === undefined) resolve();
      else reject(error);
    };
    const waitAtMost = (ms: number): void => {
      clearTimeout(timer);
      if (patient) return;
      timer = setTimeout(() => {
        warn(
          `stdin was silent for ${ms / 1000} s, so claw went on. Pass --wait-for-stdin to wait, or </dev/null to skip it.`,
        );
        isCut = true;
        stop();
      }, ms);
    };
    waitAtMost(FIRST_BYTE_MS);
    process.stdin.on('end', stop).on('error', stop);
    process.stdin.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes <= MAX_BYTES) waitAtMost(SILENCE_MS);
      else stop(new Error('stdin holds more than 10 MB. Save it to a file and name that in the prompt.'));
    });
  });
  const input = Buffer.concat(chunks);
  // Text may hold NULs too, as that of `find -print0` does.
  if (isBinary(input) && !isUtf8(input))
    throw new Error('stdin is not text. For an image or a PDF, name its file in the prompt instead.');
  const text = decode(input).toWellFormed();
  return isCut && text.trim() !== '' ? `${text}\n[The pipe had not ended, so this text may be incomplete.]` : text;
}
