import { expect, onTestFinished } from 'vitest';
import type { Stage } from './stage.ts';

/** Starts a background task, which is stopped when the test ends. */
export async function startTask(stage: Stage, ...args: string[]) {
  const { stdout, stderr, exitCode } = await stage.claw(['--bg', ...args]);
  expect(exitCode, String(stderr)).toBe(0);
  return { ...taskOf(stage, String(stdout)), stderr };
}

export function taskOf(stage: Stage, id: string) {
  onTestFinished(async () => {
    await stage.claw(['stop', id]);
  });
  async function listed() {
    const { stdout } = await stage.claw(['ps', '--json']);
    return JSON.parse(String(stdout)).find((task) => task.id === id);
  }
  return {
    id,
    listed,
    becomes: (state: string) => expect.poll(async () => (await listed()).state, { timeout: 30_000 }).toBe(state),
  };
}
