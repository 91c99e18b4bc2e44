import path from 'node:path';
import { execa } from 'execa';
import { expect, it } from 'vitest';
import { openSession } from '../support/session.ts';
import { openStage, type Stage } from '../support/stage.ts';

const root = path.resolve(import.meta.dirname, '../..');
const node = (stage: Stage, ...args: string[]) =>
  execa(process.execPath, args, { cwd: stage.cwd, env: stage.env, extendEnv: false });

it('runs the example, with its own tool and approvals', async () => {
  const stage = await openStage();
  const finding = { tool: 'report_finding', input: { path: 'a.js', problem: 'Off by one.' } };
  stage.model.play([finding, { tool: 'bash', input: { command: 'touch x' } }]);
  const { stdout } = await node(stage, path.join(root, 'examples/library/review.ts'));
  expect(stdout).toBe('a.js: Off by one.');
  expect(stage.exists('x')).toBe(false);
  expect(stage.results()[1].text).toContain('Only run npm test.');
});

it.each([
  [{ permissionMode: 'read-only' }, 'goes in "settings"'],
  [{ maxTurn: 1 }, 'Did you mean maxTurns?'],
])('refuses the option %j', async (options, hint) => {
  await expect(openSession(await openStage(), options)).rejects.toThrow(hint);
});

it('runs 50 sessions at once on one pool, changes no global state, and lets the process end', async () => {
  const stage = await openStage({
    otherwise: ({ results }) => results[0]?.text ?? [{ tool: 'read_file', input: { path: 'own.txt' } }],
  });
  for (let n = 0; n < 50; n++) stage.write(`p${n}/own.txt`, `content of ${n}.`);
  const script = `
    const globals = () => JSON.stringify([process.cwd(), process.env, Object.keys(globalThis).filter((name) => !name.startsWith('__zod')), process.eventNames().filter((name) => typeof name === 'string' && name !== 'exit'), process.stdout.listenerCount('error')]);
    let threads = 0;
    process.on('worker', () => threads++);
    const before = globals();
    const { createSession } = await import(${JSON.stringify(path.join(root, 'dist/bundle/library.cjs'))});
    const sessions = await Promise.all(Array.from({ length: 50 }, (_, n) => createSession({ cwd: 'p' + n })));
    const ends = await Promise.all(sessions.map(async (session) => (await Array.fromAsync(session.prompt('Read it.'))).at(-1)));
    await sessions[0].host.settings.addRule('allow', 'Bash(npm test)');
    await Promise.all(sessions.map((session) => session.close()));
    console.log(JSON.stringify({ texts: ends.map(({ text }) => text), threads, before, after: globals() }));`;
  const { stdout, stderr } = await node(stage, stage.write('../many.mjs', script));
  const { texts, threads, before, after } = JSON.parse(stdout);
  expect(texts).toEqual(texts.map((_, n) => expect.stringContaining(`content of ${n}.`)));
  expect(texts).toHaveLength(50);
  expect(after).toEqual(before);
  expect(stderr).toBe('');
  expect(threads).toBeLessThanOrEqual(10);
});
