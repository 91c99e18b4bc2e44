// Measures claw's terminal UI on large inputs, at a tenth of the size and at the full size, and Esc during a command.
// Usage: node bench/terminal-scale.ts [--files 200000] [--turns 5000]
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { KEYS } from '../test/support/virtual-terminal.ts';
import { repeatTurn } from './sessions/place.ts';
import { claw } from './terminal/agents.ts';
import { echoDelays, msToShow, prompt } from './terminal/probes.ts';
import { isolateNetwork, openRig, quantile, type Rig } from './terminal/rig.ts';

const { values: flags } = parseArgs({
  options: { files: { type: 'string', default: '200000' }, turns: { type: 'string', default: '5000' } },
});

async function completion(rig: Rig, count: number): Promise<Record<string, number>> {
  for (let index = 0; index < count; index++) {
    const folder = path.join(rig.cwd, `packages/part-${index % 100}/src/feature-${index % 2000}`);
    if (index < 2000) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, index === count - 1 ? 'ShoppingCart.ts' : `module-${index}.ts`), '');
  }
  return rig.run(async (program) => {
    await program.sees('context ');
    const first = await msToShow(program, '@shopcart', 'ShoppingCart.ts');
    const next = await msToShow(program, `${KEYS.ctrl('u')}@module-777.`, 'module-777.ts');
    program.type(`${KEYS.ctrl('u')}@`);
    const echoes: number[] = [];
    for (const [index, key] of 'packagesmodule'.split('').entries()) {
      await sleep(30);
      echoes.push(await msToShow(program, key, `@${'packagesmodule'.slice(0, index + 1)}`));
    }
    return { files: count, 'ms to the first list': first, 'ms to the next': next, 'worst echo': quantile(echoes, 1) };
  });
}

async function resume(rig: Rig, count: number): Promise<Record<string, number>> {
  fs.writeFileSync(path.join(rig.cwd, 'notes.txt'), 'A line of notes.\n'.repeat(40));
  rig.play([claw.read('notes.txt')], 'The **notes** say little.');
  await rig.run((program) => program.sees('context ').then(() => prompt(program, 'say little.')));
  const [log = ''] = fs.globSync(path.join(rig.home, '.claw/**/*.jsonl'));
  repeatTurn(log, count);
  return rig.run(
    async (program) => {
      const ready = await msToShow(program, '', 'context ');
      return { turns: count, 'ms until it is drawn': ready, 'median echo': quantile(await echoDelays(program), 0.5) };
    },
    ['--continue'],
  );
}

/** The notice comes once the command's processes are gone. */
async function interrupt(rig: Rig): Promise<Record<string, number>> {
  const delays: number[] = [];
  for (let round = 0; round < 5; round++) {
    rig.play([{ tool: 'bash', input: { command: 'echo up-$((1+1)); sleep 60' } }]);
    await rig.run(async (program) => {
      await program.sees('context ');
      await prompt(program, 'up-2');
      await sleep(500);
      delays.push(await msToShow(program, KEYS.escape, 'Interrupted.'));
    });
  }
  return { 'ms from Esc to the end of a sandboxed command, median': quantile(delays, 0.5) };
}

isolateNetwork();
for (const [measure, size] of [
  [completion, flags.files],
  [resume, flags.turns],
] as const) {
  const rows = [];
  for (const count of [Number(size) / 10, Number(size)]) {
    const rig = await openRig(claw);
    // A first launch fills the code cache.
    await rig.run((program) => program.sees('context '));
    const figures = await measure(rig, count).finally(rig.close);
    rows.push(Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(1))])));
  }
  console.table(rows);
}
const rig = await openRig(claw);
console.table(await interrupt(rig).finally(rig.close));
