// Measures the file tools, undo's checkpoints and the terminal's list of files on large inputs.
import fs from 'node:fs';
import { KEYS } from '../../test/support/virtual-terminal.ts';
import type { Call } from '../harness/agents.ts';
import { atTwoSizes, type Benchmark } from '../harness/benchmark.ts';
import { after, delayAfter, delaysOf, expectNoFailedCall, expectResult, type Step } from '../harness/model.ts';
import { inTurn, median, times } from '../harness/numbers.ts';
import { source, treeFile, writeRepository, writeTree } from '../harness/projects.ts';
import type { Stage } from '../harness/stage.ts';
import type { Figures } from '../harness/table.ts';
import { CLAW_IS_READY, launch, msToShow } from '../harness/terminal.ts';

const REPEATS = 5;
const glob = (pattern: string): Call => ({ tool: 'glob_search', input: { pattern } });
/** It starts the worker thread, which would otherwise count towards the first call. */
const WARM_UP = [glob('absent')];

async function tree(stage: Stage, share: number): Promise<Figures> {
  writeTree(stage.cwd, 200_000 * share, 1);
  stage.write('pkg7/ShoppingCart.ts', '');
  stage.sh('sync -f .');
  const { exchanges } = await stage.prompt([WARM_UP, [stage.call.grep('value_777_')], [glob('**/*.ts')]]);
  expectResult(exchanges, 1, 'compute(777, 0)');
  expectResult(exchanges, 2, '.ts');
  await using program = launch(stage);
  await program.sees(CLAW_IS_READY);
  return {
    'ms to grep them': delayAfter(exchanges, 1),
    'ms to glob them': delayAfter(exchanges, 2),
    'ms to the first list of `@`': await msToShow(program, '@shopcart', 'ShoppingCart.ts'),
    'ms to the next list': await msToShow(program, `${KEYS.ctrl('u')}@file777.`, 'file777.ts'),
  };
}

async function log(stage: Stage, share: number): Promise<Figures> {
  const file = stage.write('app.log', '');
  const megabyte = `${'INFO served'.padEnd(99, '.')}\n`.repeat(10_000);
  for (let written = 0; written < 1000 * share; written++) fs.appendFileSync(file, megabyte);
  fs.appendFileSync(file, 'FATAL\n');
  stage.sh('sync -f .');
  const readEnd = { tool: 'read_file', input: { path: file, offset: 10_000_000 * share } };
  const { exchanges } = await stage.prompt([WARM_UP, [stage.call.read(file)], [readEnd], [stage.call.grep('FATAL')]]);
  expectResult(exchanges, 1, 'INFO served');
  for (const step of [2, 3]) expectResult(exchanges, step, 'FATAL');
  return {
    'ms to read its start': delayAfter(exchanges, 1),
    'ms to read its end': delayAfter(exchanges, 2),
    'ms to grep it': delayAfter(exchanges, 3),
  };
}

async function edit(stage: Stage, share: number): Promise<Figures> {
  const file = stage.write('big.ts', source(1, 200_000 * share));
  const { exchanges } = await stage.prompt([[stage.call.read(file)], [stage.call.edit(file, 'value_1_9 ', 'nine ')]]);
  expectNoFailedCall(exchanges);
  return { 'ms to edit it': delayAfter(exchanges, 1) };
}

/** Undo compares the project with its copy while the model answers, so the model takes a second over most replies. */
async function repository(stage: Stage, share: number): Promise<Figures> {
  writeRepository(stage.cwd, 20_000 * share);
  const write = [stage.call.bash('date >> out.txt')];
  async function delays(...steps: Step[]): Promise<number[]> {
    const { exchanges } = await stage.prompt(steps);
    expectNoFailedCall(exchanges);
    return delaysOf(exchanges);
  }
  const repeated = async (step: Step): Promise<number> =>
    median((await delays(after(1000, write), ...times(REPEATS, () => step))).slice(1));

  return {
    'ms for the first command ever': median(await delays(after(1000, write))),
    "ms for a later session's first command": median((await inTurn(3, () => delays(after(1000, write)))).flat()),
    "ms for a session's first edit": median(await delays(after(1000, [stage.call.edit(treeFile(1), '_1_9 ', '_9 ')]))),
    'ms for a command that writes': await repeated(after(1000, write)),
    'ms for the same, when the model answers at once': await repeated(write),
  };
}

export const files: Benchmark = atTwoSizes('Large projects and files', {
  tree: { title: '200,000 files', measure: tree },
  log: { title: 'A log of 1 GB', measure: log },
  edit: { title: 'A source file of 10 MB', measure: edit },
  repository: { title: '20,000 files in git, and replies that take 1 s', measure: repository },
});
