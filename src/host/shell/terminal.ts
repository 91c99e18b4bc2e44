import fs from 'node:fs';
import net from 'node:net';
import { shellQuote } from '../../lib/bash/quote.ts';
import type { Workspace } from '../../sdk/index.ts';
import { findProgram, SYSTEM_PATH } from '../processes/programs.ts';

const { O_RDWR, O_NONBLOCK } = fs.constants;
const SIZE = 'rows 40 cols 120';

/** Node cannot open a pseudo-terminal, and `script` can, inside the sandbox too. */
export function findTerminalProgram(workspace: Workspace): string {
  const program = findProgram('script', { ...workspace, env: { PATH: `${SYSTEM_PATH}:${workspace.env.PATH}` } });
  if (program) return program;
  throw new Error(
    'A terminal needs the program `script`, which is not installed. Its package is bsdutils on Debian, and util-linux or util-linux-script elsewhere. Install it, or run the command without a terminal.',
  );
}

/** Replaces a bash with one that runs `script` on a new terminal, with the same arguments. */
export function onTerminal(program: string, inputPipe: string, script: string): string {
  const inner = shellQuote(`PATH=${SYSTEM_PATH} stty ${SIZE}; ${script}`);
  const [file, input] = [shellQuote(program), shellQuote(inputPipe)];
  // macOS's `script` refuses a named pipe as its input.
  if (process.platform === 'darwin')
    return `exec <${input}; exec ${file} -q /dev/null "$BASH" --norc -c ${inner} bash "$@" < <(exec /bin/cat 2>/dev/null)`;
  // util-linux's has $SHELL run one command line.
  return `printf -v line '%q ' "SHELL=$SHELL" "$BASH" --norc -c ${inner} bash "$@"
    SHELL=$BASH exec ${file} -qefc "exec /usr/bin/env $line" /dev/null <${input}`;
}

/** The named pipe that carries what is typed into a terminal. */
export class InputPipe {
  readonly #file: string;
  readonly #socket: net.Socket;

  constructor(file: string) {
    this.#file = file;
    // Open for reading too, so that it takes text before the command has opened it.
    const fd = fs.openSync(file, O_RDWR | O_NONBLOCK);
    this.#socket = new net.Socket({ fd, readable: false, writable: true }).on('error', () => {});
  }

  write(text: string): void {
    if (!this.#socket.destroyed) this.#socket.write(text);
  }

  close(): void {
    this.#socket.destroy();
    fs.rmSync(this.#file, { force: true });
  }
}
