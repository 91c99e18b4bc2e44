import { DECLARATION_FIELDS, parseDeclarations, type Declarations } from './declarations.ts';
import { OutputPipe } from './output-pipe.ts';

const MAX_BYTES = 4_000_000;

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
  readonly #pipe: OutputPipe;
  readonly #chunks: Uint8Array[] = [];
  #bytes = 0;

  constructor(file: string) {
    const collect = (chunk: Uint8Array): void => {
      if (this.#bytes <= MAX_BYTES) this.#chunks.push(chunk);
      this.#bytes += chunk.length;
    };
    this.#pipe = new OutputPipe(file, collect, () => {});
  }

  finish(): Report {
    this.#pipe.finish();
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
