import fs from 'node:fs';
import { ifPresent } from '../../lib/files/disk.ts';
import { DECLARATION_FIELDS, parseDeclarations, type Declarations } from './declarations.ts';
import { drain, OutputPipe } from './output-pipe.ts';

const { O_RDONLY, O_NONBLOCK } = fs.constants;
const MAX_BYTES = 4_000_000;
/** Bash writes line by line, and a listener would wake for each. One is needed only in case the pipe fills. */
const LISTEN_AFTER_MS = 20;

/** What a command's shell said about itself. A part is absent if the shell did not get to it. */
export interface Report {
  before?: Declarations;
  /** Empty if the folder is gone. */
  cwd?: string;
  after?: Declarations;
  isTooLarge: boolean;
}

/** The named pipe on which a shell lists its declarations before its command, and with its folder afterwards. */
export class ReportPipe {
  readonly #fd: number;
  readonly #timer: NodeJS.Timeout;
  readonly #chunks: Uint8Array[] = [];
  #listener: OutputPipe | undefined;
  #bytes = 0;

  constructor(file: string) {
    this.#fd = fs.openSync(file, O_RDONLY | O_NONBLOCK);
    this.#timer = setTimeout(() => {
      this.#listener = ifPresent(() => new OutputPipe(file, this.#collect, () => {}));
    }, LISTEN_AFTER_MS);
  }

  readonly #collect = (chunk: Uint8Array): void => {
    if (this.#bytes <= MAX_BYTES) this.#chunks.push(chunk);
    this.#bytes += chunk.length;
  };

  finish(): Report {
    clearTimeout(this.#timer);
    if (this.#listener) this.#listener.finish();
    else drain(this.#fd, this.#collect);
    fs.closeSync(this.#fd);
    const fields = Buffer.concat(this.#chunks).toString('latin1').split('\0').slice(0, -1);
    const take = (tag: string, count: number): string[] | undefined =>
      fields[0] === tag && fields.length > count ? fields.splice(0, count + 1).slice(1) : undefined;
    const [before, cwd, after] = [
      take('before', DECLARATION_FIELDS),
      take('cwd', 1),
      take('after', DECLARATION_FIELDS),
    ];
    return {
      before: before && parseDeclarations(before),
      cwd: cwd && Buffer.from(cwd.join(''), 'latin1').toString(),
      after: after && parseDeclarations(after),
      isTooLarge: this.#bytes > MAX_BYTES,
    };
  }
}
