// Measures the file tools and checkpoints on large inputs, at a tenth of the size and at the full size.
// Usage: node bench/files.ts [undo], where `undo` runs only the rows of the checkpoints.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, execaSync } from 'execa';
import { startScriptedModel, type ReceivedRequest } from '../src/host/model/scripted/server.ts';
import type { JsonObject } from '../src/sdk/index.ts';

const CLAW = path.resolve(import.meta.dirname, '../bin/run.js');

interface Call {
  /** A call without a label only prepares the others. */
  label?: string;
  tool: string;
  input: JsonObject;
  /** How long the model takes to ask for it. */
  thinkMs?: number;
}

const samples: Record<string, Record<string, number[]>> = {};

/** Runs each list of calls as a session, in a fresh project and home. A call takes from the reply to the next request. */
async function measure(column: string, fill: (project: string) => void, ...sessions: Call[][]): Promise<void> {
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'claw-bench-'));
  const cwd = path.join(home, 'project');
  const model = await startScriptedModel();
  let repliedAt = 0;
  const stepsOf = (calls: Call[]) =>
    [...calls, undefined].map((call, index) => async ({ results }: ReceivedRequest) => {
      const label = calls[index - 1]?.label;
      if (label) ((samples[label] ??= {})[column] ??= []).push(performance.now() - repliedAt);
      if (results[0]?.isError) throw new Error(results[0].text);
      await sleep(call?.thinkMs ?? 0);
      repliedAt = performance.now();
      return call ? [call] : 'Done.';
    });
  try {
    fs.mkdirSync(cwd);
    fill(cwd);
    // Otherwise the first write that is flushed waits for all of these.
    await execa('sync');
    const env = { HOME: home, PATH: process.env.PATH, ANTHROPIC_API_KEY: 'scripted', ANTHROPIC_BASE_URL: model.url };
    for (const calls of sessions) {
      model.play(...stepsOf(calls));
      await execa(CLAW, ['-p', 'Go', '--permission-mode', 'danger-full-access'], {
        cwd,
        env,
        extendEnv: false,
        stdin: 'ignore',
      });
    }
  } finally {
    model.close();
    fs.rmSync(home, { recursive: true });
  }
}

function source(id: number, lines: number): string {
  return Array.from(
    { length: lines },
    (_, line) => `export const value_${id}_${line} = compute(${id}, ${line});\n`,
  ).join('');
}

function writeTree(project: string, files: number, lines: number): void {
  for (let id = 0; id < files; id++) {
    const folder = path.join(project, `part-${Math.floor(id / 100)}`);
    if (id % 100 === 0) fs.mkdirSync(folder);
    fs.writeFileSync(path.join(folder, `file-${id}.ts`), source(id, lines));
  }
}

function writeRepository(project: string, files: number): void {
  writeTree(project, files, 60);
  const commit = 'git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.com commit -qm tree';
  execaSync('sh', ['-c', `git init -q && git add . && ${commit} && git gc -q`], { cwd: project });
}

function writeLog(file: string, megabytes: number): void {
  const megabyte = `${'INFO served'.padEnd(99, '.')}\n`.repeat(10_000);
  for (let written = 0; written < megabytes; written++) fs.appendFileSync(file, megabyte);
  fs.appendFileSync(file, 'FATAL\n');
}

const read = (file: string, offset?: number): Call => ({ tool: 'read_file', input: { path: file, offset } });
const grep = (pattern: string): Call => ({ tool: 'grep_search', input: { pattern, output_mode: 'content' } });
const edit = (file: string): Call => ({
  tool: 'edit_file',
  input: { path: file, old_string: 'value_1_9 ', new_string: 'nine ' },
});
const bash: Call = { tool: 'bash', input: { command: 'date >> out.txt' } };
const reading: Call = { tool: 'bash', input: { command: 'date' } };
const repeated = (call: Call): Call[] => Array.from({ length: 9 }, () => call);
const warmUp: Call = { tool: 'glob_search', input: { pattern: 'absent' } };

for (const [column, share] of Object.entries({ 'ms, a tenth': 0.1, 'ms, full size': 1 })) {
  await measure(
    column,
    (project) => writeRepository(project, 20_000 * share),
    [
      read('part-0/file-1.ts'),
      { label: '20,000 files: first edit, after a 1 s reply', ...edit('part-0/file-1.ts'), thinkMs: 1000 },
      { ...bash, thinkMs: 1000 },
      ...repeated({ label: '20,000 files: a command that only reads, after a 1 s reply', ...reading, thinkMs: 1000 }),
      ...repeated({ label: '20,000 files: a command, after a 1 s reply', ...bash, thinkMs: 1000 }),
      ...repeated({ label: '20,000 files: a command, at once', ...bash }),
    ],
    ...repeated({
      label: "20,000 files: a later session's first command, after a 1 s reply",
      ...bash,
      thinkMs: 1000,
    }).map((call) => [call]),
  );
  await measure(column, (project) => writeRepository(project, 20_000 * share), [
    { label: '20,000 files: the first command ever, after a 1 s reply', ...bash, thinkMs: 1000 },
  ]);
  if (process.argv[2] === 'undo') continue;
  await measure(column, (project) => writeTree(project, 200_000 * share, 1), [
    warmUp,
    { label: '200,000 files: grep', ...grep('value_777_') },
    { label: '200,000 files: glob of all', tool: 'glob_search', input: { pattern: '**/*.ts' } },
  ]);
  await measure(column, (project) => writeLog(path.join(project, 'app.log'), 1000 * share), [
    warmUp,
    { label: '1 GB log: read the start', ...read('app.log') },
    { label: '1 GB log: read the end', ...read('app.log', 10_000_000 * share) },
    { label: '1 GB log: grep', ...grep('FATAL') },
  ]);
  await measure(column, (project) => fs.writeFileSync(path.join(project, 'big.ts'), source(1, 200_000 * share)), [
    read('big.ts'),
    { label: '10 MB file: edit', ...edit('big.ts') },
  ]);
}
const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0);
const medians = (row: Record<string, number[]>) => Object.entries(row).map(([name, values]) => [name, median(values)]);
console.table(
  Object.fromEntries(Object.entries(samples).map(([name, row]) => [name, Object.fromEntries(medians(row))])),
);
