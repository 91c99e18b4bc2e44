// Runs seeded mixes of prompts, a person's edits, kills and undos through the built claw, beside a model of what each
// undo must leave. Every content is unique, so a file that matches the model has lost nothing.
// UNDO_SEEDS=50 tries more.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createSession } from '../../src/host/session/create-session.ts';
import { openStage, scratchDir } from '../support/stage.ts';

const SEEDS = Array.from({ length: Number(process.env.UNDO_SEEDS ?? 2) }, (_, index) => index + 1);
const BULK = Array.from({ length: 400 }, (_, index) => `bulk/${index % 8}/${index}`);
const NAMES = ['a', 'b', 'src/c', 'src/d', 'notes/ignored', '.env'];
const name = fc.constantFrom(...NAMES);
const action = fc.record({
  kind: fc.constantFrom(
    'tool',
    'overwrite',
    'remove',
    'move',
    'removeBulk',
    'personWaits',
    'personReads',
    'personRuns',
  ),
  file: name,
  other: name,
  isHidden: fc.boolean(),
  inSubagent: fc.boolean(),
});
const event = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({ actions: fc.array(action, { minLength: 2, maxLength: 6 }), isKilled: fc.boolean() }),
  },
  { weight: 1, arbitrary: fc.record({ edit: name }) },
  { weight: 4, arbitrary: fc.record({ undo: fc.integer({ min: 1, max: 3 }), isKilled: fc.boolean() }) },
);

/** What the files must hold, and what each step did to them. */
class Model {
  files = new Map();
  steps = [];
  #count = 0;

  fresh() {
    return `content ${++this.#count}\n`;
  }

  /** With no `step`, the change is the person's. */
  set(file, content, step) {
    if (this.files.get(file) !== content) step?.push({ file, before: this.files.get(file), after: content });
    if (content === undefined) this.files.delete(file);
    else this.files.set(file, content);
  }

  /** A file goes back over claw's changes, as far as the last version that is someone else's. */
  undo(count) {
    const undo = [];
    for (const [file, changes] of Map.groupBy(this.steps.slice(-count).flat(), (change) => change.file)) {
      const runs = [];
      for (const { before, after } of changes) {
        if (runs.length > 0 && runs.at(-1).after === before) runs.at(-1).after = after;
        else runs.push({ before, after });
      }
      let content = this.files.get(file);
      for (const { before, after } of runs.reverse()) {
        if (content === after) content = before;
        else if (content !== before && before !== after) break;
      }
      this.set(file, content, undo);
    }
    if (undo.length > 0) this.steps.push(undo);
    return undo;
  }
}

function filesIn(root) {
  const entries = fs.readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const names = entries.map((entry) => path.relative(root, path.join(entry.parentPath, entry.name)));
  const own = names.filter((file) => !/^(\.git|filler)\//.test(file));
  return Object.fromEntries(own.map((file) => [file, fs.readFileSync(path.join(root, file), 'utf8')]));
}

async function openWorld(filler) {
  const stage = await openStage();
  const model = new Model();
  const save = (file, step) => {
    model.set(file, model.fresh(), step);
    stage.write(file, model.files.get(file));
  };
  for (const file of [...NAMES, ...BULK, 'src/keep', 'notes/keep']) save(file);
  model.set('.gitignore', '.env\nnotes/\n');
  stage.write('.gitignore', model.files.get('.gitignore'));
  for (let index = 0; index < filler; index++) stage.write(`filler/${index % 50}/${index}`, '');
  const bash = (command) => [{ tool: 'bash', input: { command } }];
  const signals = scratchDir();
  const signal = () => path.join(signals, randomUUID());
  const coincided = [];

  /** The model's reply that carries out an action. */
  async function replyFor({ kind, file, other, isHidden }, step) {
    // Behind `eval`, a command's text does not show what it writes.
    const run = (line) => bash(isHidden ? `line='${line}'; eval "$line"` : line);
    const existed = model.files.has(file);
    if (kind === 'personWaits' || kind === 'personReads') {
      await sleep(200);
      if (kind === 'personWaits') save(file);
      else setTimeout(() => save(file), 100);
      return bash(kind === 'personWaits' ? 'ls' : 'sleep 0.3; git status --short');
    }
    if (kind === 'personRuns') {
      const [started, done] = [signal(), signal()];
      coincided.push(file);
      void vi
        .waitUntil(() => fs.existsSync(started), { timeout: 30_000, interval: 5 })
        .then(() => {
          save(file, step);
          fs.writeFileSync(done, '');
        });
      return bash(`touch ${started}; until test -e ${done}; do sleep 0.01; done`);
    }
    if (kind === 'removeBulk') {
      for (const each of BULK) model.set(each, undefined, step);
      return run('rm -rf bulk');
    }
    if (kind === 'remove' || (kind === 'move' && (!existed || file === other))) {
      model.set(file, undefined, step);
      return run(`rm -f ${file}`);
    }
    if (kind === 'move') {
      model.set(other, model.files.get(file), step);
      model.set(file, undefined, step);
      return run(`mv ${file} ${other}`);
    }
    const content = model.fresh();
    model.set(file, content, step);
    if (kind === 'overwrite') return run(`echo ${content.trim()} > ${file}`);
    const read = existed ? [{ tool: 'read_file', input: { path: file } }] : [];
    return [...read, { tool: 'write_file', input: { path: file, content } }];
  }

  async function prompt({ actions, isKilled }) {
    const step = [];
    const [marker, started] = [`made-${stage.model.requests.length}`, signal()];
    model.steps.push(step);
    coincided.length = 0;
    for (const it of actions) {
      const reply = () => replyFor(it, step);
      const delegate = [{ tool: 'Agent', input: { description: 'Work', prompt: 'Work.' } }];
      stage.model.play(...(it.inSubagent ? [delegate, reply, 'Done.'] : [reply]));
    }
    model.set(marker, '', step);
    stage.model.play(bash(`touch ${marker} ${started}; sleep ${isKilled ? 30 : 0}`));
    const run = stage.claw(['-p', 'Work.']);
    if (isKilled) {
      await vi.waitUntil(() => fs.existsSync(started), { timeout: 50_000, interval: 5 });
      run.kill('SIGKILL');
    }
    expect((await run).exitCode).toBe(isKilled ? undefined : 0);
    // What the person saved during a command is never claw's without a doubt.
    const { changes } = await plan();
    expect(changes.filter((it) => coincided.includes(it.path) && it.during === undefined)).toEqual([]);
  }

  async function plan() {
    const session = await createSession({ cwd: stage.cwd, env: stage.env });
    return session.host.checkpoints.planUndo(1).finally(() => session.close());
  }

  async function undo({ undo: count, isKilled }) {
    const args = ['undo', `${count}`, '--yes', '--skip-conflicts'];
    const changes = model.undo(count);
    const run = stage.claw(args);
    if (isKilled && changes.length > 0) {
      const { file, after } = changes[changes.length >> 1];
      const contentOf = () => fs.promises.readFile(stage.file(file), 'utf8').catch(() => undefined);
      await vi.waitUntil(async () => (await contentOf()) === after, { timeout: 30_000, interval: 1 });
      run.kill('SIGKILL');
      await run;
      if ((await plan()).isUnfinished) expect((await stage.claw(args)).exitCode).toBe(0);
    } else expect((await run).exitCode).toBe(0);
  }

  return { stage, model, save, prompt, undo };
}

test.each([0, 3000].flatMap((filler) => SEEDS.map((seed) => [seed, filler])))(
  'no content is lost (seed %i, %i other files)',
  async (seed, filler) => {
    const { stage, model, save, prompt, undo } = await openWorld(filler);
    for (const next of await fc.sample(event, { seed: seed + filler, numRuns: 12, unbiased: true })) {
      if (next.actions) await prompt(next);
      else if (next.undo) await undo(next);
      else save(next.edit);
      expect(filesIn(stage.cwd), JSON.stringify(next)).toEqual(Object.fromEntries(model.files));
    }
    expect(stage.results().filter(({ isError }) => isError)).toEqual([]);
  },
  180_000,
);
