// Measures claw's terminal UI on large inputs, at a tenth of the size and at the full size.
// Usage: node bench/terminal-scale.ts [--files 200000] [--turns 5000]
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { KEYS } from '../test/support/virtual-terminal.ts';
import { claw } from './terminal/agents.ts';
import { echoDelays, prompt } from './terminal/probes.ts';
import { isolateNetwork, openRig, quantile, timed, type Rig } from './terminal/rig.ts';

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
    program.type('@shopcart');
    const first = await timed(() => program.sees('ShoppingCart.ts'));
    program.type(`${KEYS.ctrl('u')}@module-777.`);
    const next = await timed(() => program.sees('module-777.ts'));
    program.type(`${KEYS.ctrl('u')}@`);
    const echoes: number[] = [];
    for (const [index, key] of 'packagesmodule'.split('').entries()) {
      await sleep(30);
      program.type(key);
      echoes.push(await timed(() => program.sees(`@${'packagesmodule'.slice(0, index + 1)}`)));
    }
    return { files: count, 'ms to the first list': first, 'ms to the next': next, 'worst echo': quantile(echoes, 1) };
  });
}

/** Makes the project's one conversation longer, by repeating its one turn. */
function repeatTurn(home: string, count: number): void {
  const [file = ''] = fs.globSync(path.join(home, '.claw/**/*.jsonl'));
  const [header, ...lines] = fs.readFileSync(file, 'utf8').trim().split('\n');
  const start = lines.findIndex((line) => line.includes('"type":"prompt"'));
  const turns = Array.from({ length: count }, (_, turn) =>
    lines.slice(start).map((line) => line.replaceAll('toolu_', `toolu_${turn}`)),
  );
  const entries = [...lines.slice(0, start), ...turns.flat()].map((line, index) =>
    JSON.stringify({ ...JSON.parse(line), id: `${index}`, parentId: index === 0 ? null : `${index - 1}` }),
  );
  fs.writeFileSync(file, `${[header, ...entries].join('\n')}\n`);
}

async function resume(rig: Rig, count: number): Promise<Record<string, number>> {
  fs.writeFileSync(path.join(rig.cwd, 'notes.txt'), 'A line of notes.\n'.repeat(40));
  rig.play([claw.read('notes.txt')], 'The **notes** say little.');
  await rig.run((program) => program.sees('context ').then(() => prompt(program, 'say little.')));
  repeatTurn(rig.home, count);
  return rig.run(
    async (program) => {
      const ready = await timed(() => program.sees('context '));
      return { turns: count, 'ms until it is drawn': ready, 'median echo': quantile(await echoDelays(program), 0.5) };
    },
    ['--continue'],
  );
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
