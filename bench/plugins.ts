// What plugins cost: at start-up, for a warm call, and over many reloads. Run `npm run build` first.
// Usage: node --expose-gc bench/plugins.ts [plugins = 50] [rounds = 21] [reloads = 100]
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSession } from 'claw-code';
import { startScriptedModel } from 'claw-code/testing';
import { execa } from 'execa';

const [PLUGINS = 50, ROUNDS = 21, RELOADS = 100] = process.argv.slice(2).map(Number);
const CALLS = 1000;
const CLAW = path.resolve(import.meta.dirname, '../bin/run.js');

const dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'claw-bench-')));
const model = await startScriptedModel({ record: false });

function write(name: string, text: string): string {
  const file = path.join(dir, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

function place(name: string): { cwd: string; env: Record<string, string> } {
  const cwd = path.dirname(write(`${name}/project/note.txt`, 'A note.\n'));
  const HOME = path.dirname(write(`${name}/home/.keep`, ''));
  return {
    cwd,
    env: { HOME, PATH: process.env.PATH ?? '', ANTHROPIC_API_KEY: 'scripted', ANTHROPIC_BASE_URL: model.url },
  };
}

function pluginSource(name: string, reply = 'pong'): string {
  const inputSchema = { type: 'object', properties: { path: { type: 'string' } } };
  const tool = {
    name,
    description: `The tool ${name}.`,
    inputSchema,
    requiredPermission: 'read-only',
    concurrencySafe: true,
  };
  return `export default { name: '${name}', tools: [{ ...${JSON.stringify(tool)}, run: () => '${reply}' }] };`;
}

const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function startUp(): Promise<void> {
  const places = { none: place('none'), installed: place('installed'), local: place('local') };
  const claw = (kind: keyof typeof places, ...args: string[]) =>
    execa(CLAW, args, { ...places[kind], extendEnv: false, stdin: 'ignore' });
  const files: string[] = [];
  for (let index = 0; index < PLUGINS; index++) {
    files.push(write(`packages/${index}/index.js`, pluginSource(`tool_${index}`)));
    write(
      `packages/${index}/package.json`,
      JSON.stringify({ name: `plugin-${index}`, version: '1.0.0', type: 'module' }),
    );
    await claw('installed', 'plugins', 'install', path.dirname(files[index]!), '--yes');
  }
  write('local/home/.claw/settings.json', JSON.stringify({ plugins: files }));

  const times = { none: [] as number[], installed: [] as number[], local: [] as number[] };
  const kinds = ['none', 'installed', 'local'] as const;
  // The installs filled the code cache with what they run, and not with what a prompt runs.
  for (const kind of kinds)
    fs.rmSync(path.join(places[kind].env.HOME!, '.claw/cache/code'), { recursive: true, force: true });
  for (let round = 0; round <= ROUNDS; round++) {
    for (const kind of kinds) times[kind].push(await timed(() => claw(kind, '-p', 'Hello')));
  }
  for (const kind of kinds) {
    const [ms, base] = [median(times[kind].slice(1)), median(times.none.slice(1))];
    const added = `${((ms / base - 1) * 100).toFixed(1)}% more`;
    console.log(
      `start-up, ${kind === 'none' ? 'no' : `${PLUGINS} ${kind}`} plugins: ${ms.toFixed(1)} ms (${added}), first run ${times[kind][0]!.toFixed(0)} ms`,
    );
  }
}

async function callsAndReloads(): Promise<void> {
  const { cwd, env } = place('calls');
  const source = write('probe.mjs', pluginSource('probe'));
  const session = await createSession({ cwd, env, settings: { plugins: [source] } });
  const { signal } = new AbortController();
  async function call(tool: string): Promise<void> {
    const { isError, content } = await session.host.tools.call(tool, { path: 'note.txt' }, signal);
    if (isError) throw new Error(JSON.stringify(content));
  }
  for (const [label, tool] of [
    ['built-in call in the pool', 'read_file'],
    ['plugin call', 'probe'],
  ] as const) {
    const times: number[] = [];
    for (let count = 0; count <= CALLS; count++) times.push(await timed(() => call(tool)));
    console.log(`${label}: ${median(times).toFixed(2)} ms warm, ${times[0]!.toFixed(0)} ms cold`);
  }

  async function holdings(): Promise<string> {
    await sleep(1000);
    globalThis.gc?.();
    const { stdout } = await execa('ps', ['-A', '-o', 'args=', '-ww']);
    const processes = stdout
      .split('\n')
      .filter((line) => line.startsWith(`${process.execPath} ${path.resolve(CLAW, '../../dist/plugin-process')}`));
    const heapMb = (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1);
    return `${processes.length} plugin process, ${fs.readdirSync('/dev/fd').length} descriptors, ${heapMb} MB of heap`;
  }
  for (let count = 1; count <= RELOADS; count++) {
    write('probe.mjs', pluginSource('probe', `version ${count}`));
    await session.host.plugins.reload();
    await call('probe');
    if ([1, RELOADS >> 1, RELOADS].includes(count)) console.log(`after reload ${count}: ${await holdings()}`);
  }
  await session.close();
}

try {
  if (PLUGINS > 0) await startUp();
  await callsAndReloads();
} finally {
  model.close();
  fs.rmSync(dir, { recursive: true, force: true });
}
