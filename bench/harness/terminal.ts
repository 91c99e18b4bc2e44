// Drives an agent on a real pty, and times what it draws.
import { setTimeout as sleep } from 'node:timers/promises';
import { PALETTES, type Palette } from '../../test/support/palettes.ts';
import { KEYS, runInTerminal, type RunningProgram } from '../../test/support/virtual-terminal.ts';
import type { Stage } from './stage.ts';

/** No agent prints this letter twice in a row. */
const PROBE = 'q';
/** claw's status line has this once it is ready. */
export const CLAW_IS_READY = 'context ';

export interface LaunchOptions {
  args?: string[];
  palette?: Palette;
}

export function launch(stage: Stage, options: LaunchOptions = {}): RunningProgram & AsyncDisposable {
  const { args = [], palette = PALETTES.dark } = options;
  // With the terminal's own echo off, a key shows only when the agent has drawn it.
  const quietly = ['-c', 'stty -echo; printf "launching\\r"; exec "$@"', 'sh'];
  const program = runInTerminal('sh', [...quietly, stage.agent.bin, ...stage.modelArgs, ...args], {
    cwd: stage.cwd,
    env: { ...stage.env, COLORTERM: 'truecolor' },
    palette,
    columns: 100,
    rows: 40,
  });
  return {
    ...program,
    async [Symbol.asyncDispose]() {
      await program.kill('SIGTERM');
    },
  };
}

/** From some keys to the arrival of the output that shows this. The emulator's own time is left out. */
export async function msToShow(program: RunningProgram, keys: string, shown: string | RegExp): Promise<number> {
  const start = performance.now();
  program.type(keys);
  const isShown = (): boolean =>
    typeof shown === 'string' ? program.screen().includes(shown) : shown.test(program.screen());
  return (await program.until(isShown)) - start;
}

/** Types every 5 ms from the launch, until the agent shows a key. It leaves the editor empty. */
export async function msUntilTyping(program: RunningProgram): Promise<number> {
  const launchedAt = await program.sees('launching');
  const typing = setInterval(() => program.type(PROBE), 5);
  const shownAt = await program.sees(PROBE.repeat(2)).finally(() => clearInterval(typing));
  await sleep(1500);
  await clearEditor(program);
  return shownAt - launchedAt;
}

async function clearEditor(program: RunningProgram): Promise<void> {
  while (program.screen().includes(PROBE.repeat(2))) {
    program.type(KEYS.ctrl('u'));
    await sleep(200);
  }
}

/** The delay of each key, typed at about the pace of a person. */
export async function echoDelays(program: RunningProgram, keys = 30): Promise<number[]> {
  const delays: number[] = [];
  program.type(PROBE.repeat(2));
  await program.sees(PROBE.repeat(2));
  for (let count = 1; count <= keys; count++) {
    // An uneven pace keeps the keys from falling in step with an agent's frames.
    await sleep(60 + ((count * 17) % 40));
    delays.push(await msToShow(program, PROBE, PROBE.repeat(count + 2)));
  }
  await clearEditor(program);
  return delays;
}

/** Sends a prompt, and waits until the reply shows this text. */
export async function prompt(program: RunningProgram, expected: string, timeoutMs = 60_000): Promise<void> {
  program.type('Do the task');
  await sleep(300);
  program.type(KEYS.enter);
  await program.until(() => program.screen().includes(expected), timeoutMs);
}
