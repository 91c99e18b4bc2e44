import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openProbe, openSession, pluginSource, processesIn, toolSource } from '../../support/plugins.ts';
import { openStage } from '../../support/stage.ts';

const FOREVER = 'await new Promise(() => setInterval(() => {}, 1000));';
const SEGFAULT = `process.kill(process.pid, 'SIGSEGV'); ${FOREVER}`;

test.for([
  ['a busy loop', 'for (;;);', /timed out/, { timeoutMs: 300 }],
  ['a blocked thread', "execFileSync('sleep', ['600']);", /timed out/, { timeoutMs: 300 }],
  ['process.exit', 'process.exit(3);', /process\.exit\(3\)/],
  ['process.abort', 'process.abort();', /process\.abort/],
  ['a throw from a timer', `setTimeout(() => { throw new Error('late'); }); ${FOREVER}`, /crashed: late/],
  ['an unhandled rejection', `Promise.reject(new Error('lost')); ${FOREVER}`, /crashed: lost/],
  ['a full heap', 'const all = []; for (;;) all.push(new Array(1e5).fill(1));', /out of memory/],
  ['runaway Buffers', 'const all = []; for (;;) all.push(Buffer.alloc(2 ** 24, 1));', /out of memory/],
  ['a native crash', SEGFAULT, /its process ended/],
  ['a flood of logging', "for (;;) console.log('x'.repeat(1000));", /timed out/, { timeoutMs: 500 }],
  ['a flood of progress', "for (;;) context.progress('x'.repeat(1000));", /timed out|memory/, { timeoutMs: 500 }],
  ['a huge result', "return 'x'.repeat(2e7);", /more than 16 MB/],
  ['garbage on the line to the host', `fs.writeSync(3, 'garbage\\n'); ${FOREVER}`, /malformed/],
  ['a view of the wrong shape', "return { content: '', details: { type: 'table', rows: 3 } };", /rows: expected array/],
  [
    'an image that is none',
    "return { content: [{ type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }] };",
    /not of that media_type/,
  ],
])('%s costs one error result that names the plugin', async ([, body, cause, extra]) => {
  const stage = await openStage();
  const { call, session } = await openProbe(stage, [toolSource('fail', body, extra)]);

  const result = await call('fail');
  expect(result).toMatchObject({ isError: true, text: expect.stringMatching(cause) });
  expect(result.text).toContain('plugin probe');
  expect((await call('ping')).text).toBe('pong');

  await session.close();
  await expect.poll(() => processesIn(stage.cwd)).toEqual([]);
  const log = path.join(stage.home, '.claw/logs/plugins/probe.log');
  expect(fs.statSync(log, { throwIfNoEntry: false })?.size ?? 0).toBeLessThan(2 ** 21);
});

test('a throw, or a result that is not plain data, keeps the process', async () => {
  const tools = [
    toolSource('caused', "throw new Error('outer', { cause: new Error('inner') });"),
    toolSource('odd', 'throw { code: 4 };'),
    toolSource('extra', "return { content: 'fine', method() {} };"),
  ];
  const { call, status } = await openProbe(await openStage(), tools);

  const results = [await call('caused'), await call('odd'), await call('extra')];
  expect(results.map(({ text }) => text)).toEqual([
    'caused (plugin probe) failed: outer (inner)',
    'odd (plugin probe) failed: { code: 4 }',
    'fine',
  ]);
  expect(status('probe').crashes).toBe(0);
});

test('a native crash does not cost the calls beside it', async () => {
  const stage = await openStage();
  const slow = toolSource('slow', "await new Promise((resolve) => setTimeout(resolve, 500)); return 'slow';");
  const { call } = await openProbe(stage, [toolSource('fail', SEGFAULT), slow]);

  const results = await Promise.all([call('slow'), call('fail'), call('slow')]);
  expect(results.map(({ isError }) => isError)).toEqual([false, true, false]);
});

test('a call that may have written is not run again after a crash', async () => {
  const stage = await openStage();
  const writes = { requiredPermission: 'workspace-write' };
  const append = toolSource('append', `fs.appendFileSync('count', 'x'); ${FOREVER}`, writes);
  const { call } = await openProbe(stage, [append, toolSource('fail', SEGFAULT, writes)]);

  const appended = call('append');
  await expect.poll(() => stage.exists('count'), { timeout: 20_000 }).toBe(true);
  await call('fail');
  expect((await appended).isError).toBe(true);
  expect(stage.read('count')).toBe('x');
});

test('repeated crashes delay the restart, and the call still works', async () => {
  const stage = await openStage();
  const { call, status } = await openProbe(stage, [toolSource('fail', 'process.exit(1);')]);
  for (let count = 0; count < 5; count++) await call('fail');

  const startedAt = Date.now();
  expect((await call('ping')).text).toBe('pong');
  expect(Date.now() - startedAt).toBeGreaterThan(900);
  expect(status('probe')).toMatchObject({ crashes: 5, calls: 6 });
});

test('a cancel reaches the signal first, and a plugin that heeds it keeps its process', async () => {
  const stage = await openStage();
  const wait = `globalThis.mark = 'kept'; fs.writeFileSync('started', '');
    await context.exec('sleep', ['600'], { signal: context.signal }); return 'stopped';`;
  const writes = { requiredPermission: 'workspace-write', concurrencySafe: false };
  const tools = [toolSource('wait', wait, writes), toolSource('mark', 'return globalThis.mark;', writes)];
  const { call, status } = await openProbe(stage, tools);

  const cancel = new AbortController();
  const waiting = call('wait', {}, cancel.signal);
  await expect.poll(() => stage.exists('started'), { timeout: 20_000 }).toBe(true);
  cancel.abort();
  await waiting;
  expect((await call('mark')).text).toBe('kept');
  expect(status('probe').crashes).toBe(0);
});

test.for([
  ['throws', "throw new Error('no luck');", /no luck.*bad\.ts:1/],
  ['exits', 'process.exit(2);', /process\.exit\(2\)/],
  ['has a syntax error', '\nexport default {{;', /bad\.ts:2/],
  ['imports what is missing', "import 'left-pad';", /left-pad/],
  ['is empty', '', /default export/],
  ['imports a type as a value', "import { Tool } from 'claw-code/sdk';", /import type/],
  ['exports no plugin', 'export const tools = [];', /default export/],
  ['has another apiVersion', "export default { name: 'bad', apiVersion: 2 };", /apiVersion 2.*Update claw/],
  ['takes a built-in name', "export default { name: 'core-tools' };", /is taken/],
])('a plugin that %s is reported, and the others load', async ([, source, cause]) => {
  const stage = await openStage();
  const good = stage.write('good.mjs', pluginSource('good', [toolSource('ping', "return 'pong';")]));
  const { call, notices } = await openSession(stage, { settings: { plugins: [stage.write('bad.ts', source), good] } });

  expect(notices).toEqual([expect.stringMatching(/bad\.ts did not load/)]);
  expect(notices[0]).toMatch(cause);
  expect((await call('ping')).text).toBe('pong');
});

test('an import that hangs holds up one start, and the plugin comes back once it is mended or quick again', async () => {
  const stage = await openStage();
  const hang = `import fs from 'node:fs';\nwhile (fs.existsSync('busy')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);`;
  const plugins = ['mended', 'slow'].map((name) => {
    stage.write(`${name} helper.mjs`, hang);
    const source = pluginSource(name, [toolSource(name, "return 'back';")]);
    return stage.write(`${name}.mjs`, `import './${name} helper.mjs';\n${source}`);
  });
  stage.write('busy', '');
  const first = await openSession(stage, { settings: { plugins } });
  expect(first.notices).toEqual(plugins.map(() => expect.stringContaining('failed at import: it took over 10 s')));

  stage.write('mended helper.mjs', '');
  const { notices, call, status } = await openSession(stage, { settings: { plugins } });
  expect(notices).toEqual([expect.stringMatching(/slow\.mjs did not load: its last import.*in the background/)]);
  expect((await call('mended')).text).toBe('back');

  fs.rmSync(stage.file('busy'));
  await expect.poll(() => status('slow')?.state, { timeout: 20_000 }).toBe('loaded');
  expect((await call('slow')).text).toBe('back');
});

test('a failure at a later import is an error result', async () => {
  const stage = await openStage();
  const rest = "check: fs.existsSync('broken') && JSON.parse('{')";
  const { call } = await openProbe(stage, [], { rest });

  stage.write('broken', '');
  expect(await call('ping')).toMatchObject({ isError: true, text: expect.stringContaining('probe failed at import') });
  fs.rmSync(stage.file('broken'));
  expect((await call('ping')).text).toBe('pong');
});
