import { spawn, type IPty } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import type { Palette } from './palettes.ts';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  up: '\x1b[A',
  down: '\x1b[B',
  left: '\x1b[D',
  backspace: '\x7f',
  ctrl: (letter: string) => String.fromCharCode(letter.charCodeAt(0) - 96),
  paste: (text: string) => `\x1b[200~${text}\x1b[201~`,
};

export interface TerminalSize {
  columns?: number;
  rows?: number;
}

/** A headless xterm, read as text. */
export function createEmulator({ columns = 80, rows = 24 }: TerminalSize = {}) {
  const terminal = new xterm.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
  const rowsFrom = (start: number) => {
    const buffer = terminal.buffer.active;
    return Array.from({ length: buffer.length - start }, (_, index) => {
      return buffer
        .getLine(start + index)!
        .translateToString(true)
        .trimEnd();
    });
  };
  return {
    terminal,
    /** The scrollback and the screen. */
    text: () => rowsFrom(0).join('\n').trimEnd(),
    screen: () => rowsFrom(terminal.buffer.active.baseY).join('\n').trimEnd(),
    cursor() {
      const { baseY, cursorX, cursorY } = terminal.buffer.active;
      return { column: cursorX, line: rowsFrom(baseY)[cursorY] };
    },
  };
}

export interface ProgramOptions extends TerminalSize {
  cwd: string;
  env: Record<string, string>;
  /** With one, the terminal says what its colours are when it is asked. */
  palette?: Palette;
}

/** Runs a program on a real pty, with a headless xterm at the other end. */
export function runInTerminal(file: string, args: string[], options: ProgramOptions) {
  const emulator = createEmulator(options);
  const { terminal } = emulator;
  const env = { TERM: 'xterm-256color', ...options.env };
  const pty = spawn(file, args, { name: env.TERM, cols: terminal.cols, rows: terminal.rows, cwd: options.cwd, env });
  const watchers = new Set<(arrivedAt: number) => void>();
  let output = '';
  let isRunning = true;
  pty.onData((data) => {
    output += data;
    const arrivedAt = performance.now();
    terminal.write(data, () => watchers.forEach((watch) => watch(arrivedAt)));
  });
  terminal.onData((reply) => isRunning && pty.write(reply));
  for (const [code, color] of [
    [10, 'foreground'],
    [11, 'background'],
  ] as const) {
    terminal.parser.registerOscHandler(code, (data) => {
      const channels = options.palette?.[color].match(/\w\w/g)?.map((pair) => pair + pair);
      if (data === '?' && channels) terminal.input(`\x1b]${code};rgb:${channels.join('/')}\x1b\\`, false);
      return true;
    });
  }
  const exited = new Promise<number>((resolve) => {
    pty.onExit(({ exitCode, signal }) => {
      isRunning = false;
      terminal.write('', () => resolve(signal ? 128 + signal : exitCode));
    });
  });

  /** Resolves as soon as output makes the condition true, to the time at which that output arrived. */
  function until(condition: () => unknown, timeoutMs = 20_000) {
    return new Promise<number>((resolve, reject) => {
      const timer = setTimeout(() => {
        watchers.delete(watch);
        reject(new Error(`Timed out waiting for ${condition.toString()}. The screen:\n${emulator.screen()}`));
      }, timeoutMs);
      const watch = (arrivedAt: number) => {
        if (!condition()) return;
        clearTimeout(timer);
        watchers.delete(watch);
        resolve(arrivedAt);
      };
      watchers.add(watch);
      watch(performance.now());
    });
  }

  return {
    ...emulator,
    pid: pty.pid,
    exited,
    until,
    /** Every byte that the program wrote. */
    output: () => output,
    type: (keys: string) => pty.write(keys),
    sees: (text: string) => until(() => emulator.screen().includes(text)),
    resize(columns: number, rows: number) {
      terminal.resize(columns, rows);
      pty.resize(columns, rows);
    },
    /** As when its window is closed. */
    hangUp: () => (pty as IPty & { destroy(): void }).destroy(),
    async kill(signal = 'SIGKILL') {
      if (isRunning) pty.kill(signal);
      return exited;
    },
  };
}

export type RunningProgram = ReturnType<typeof runInTerminal>;
