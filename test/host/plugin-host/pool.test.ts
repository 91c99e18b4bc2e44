import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createPool } from '../../../src/host/plugin-host/pool/pool.ts';
import { createExec } from '../../../src/host/processes/exec.ts';
import { pluginSource, processesIn, toolSource } from '../../support/plugins.ts';
import { scratchDir } from '../../support/stage.ts';

const TOOLS = {
  thread: "await context.ask({}); return String((await import('node:worker_threads')).threadId);",
  spin: 'for (;;);',
  exit: 'process.exit(1);',
  slow: "await new Promise((resolve) => setTimeout(resolve, 300)); return 'slow';",
  chatty: "for (let count = 0; count < 100; count++) context.progress(String(count)); return 'done';",
  abandon: "void context.exec('sleep', ['600']); await context.ask({}); for (;;);",
};

function openPool() {
  const cwd = scratchDir();
  const file = path.join(cwd, 'tools.mjs');
  fs.writeFileSync(
    file,
    pluginSource(
      'tools',
      Object.entries(TOOLS).map(([name, body]) => toolSource(name, body)),
    ),
  );
  const pool = createPool({ plugin: { file, snapshot: {} }, env: {}, heapMb: 256, keepThreads: 0 });
  onTestFinished(() => pool.close());
  const exec = createExec({ cwd, env: { PATH: '/usr/bin:/bin' } });
  async function run(tool: string, context = {}) {
    const invocation = { kind: 'run', tool, inputs: [{}] };
    const { outputs } = await pool.runShared({
      invocation,
      context: { cwd, exec, signal: new AbortController().signal, ...context },
    });
    return outputs[0].content;
  }
  return { cwd, run };
}

test('ten waiting calls overlap on one thread', async () => {
  const { run } = openPool();
  const everyone = Promise.withResolvers();
  let arrived = 0;
  const ask = () => (++arrived === 10 && everyone.resolve([]), everyone.promise);

  const threads = await Promise.all(Array.from({ length: 10 }, () => run('thread', { ask })));
  expect(new Set(threads).size).toBe(1);
});

test('a stuck call does not hold up the calls beside it, and a cancel ends it', async () => {
  const { run } = openPool();
  const cancel = new AbortController();
  const siblings = [run('slow'), run('slow')];
  const stuck = run('spin', { signal: cancel.signal });

  expect(await Promise.all(siblings)).toEqual(['slow', 'slow']);
  cancel.abort();
  await expect(stuck).rejects.toThrow('did not stop');
  expect(await run('slow')).toBe('slow');
});

test('a call that ends its thread fails alone', async () => {
  const { run } = openPool();
  const results = await Promise.allSettled([run('slow'), run('exit'), run('slow')]);
  expect(results.map((result) => result.value ?? result.reason.message)).toEqual([
    'slow',
    'called process.exit(1)',
    'slow',
  ]);
  expect(await run('slow')).toBe('slow');
});

test('all progress arrives in order before the result', async () => {
  const progress: string[] = [];
  await openPool().run('chatty', { progress: (text: string) => progress.push(text) });
  expect(progress).toEqual(Array.from({ length: 100 }, (_, count) => String(count)));
});

test("a cancel stops a stuck call's processes", async () => {
  const { cwd, run } = openPool();
  const cancel = new AbortController();
  const stuck = run('abandon', { signal: cancel.signal, ask: async () => [] });

  await expect.poll(() => processesIn(cwd).length, { timeout: 20_000 }).toBeGreaterThan(0);
  cancel.abort();
  await expect(stuck).rejects.toThrow('did not stop');
  await expect.poll(() => processesIn(cwd), { timeout: 10_000 }).toEqual([]);
});
