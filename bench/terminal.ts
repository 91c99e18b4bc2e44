// Measures the terminal UI beside its peers, on a real pty with a headless xterm, against a scripted model.
// Usage: PEERS=<folder where the peers are installed> node bench/terminal.ts [--rounds 3] [--turns 1000] [--only claw]
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import type { ScriptedMessage } from '../src/host/model/scripted/reply.ts';
import { KEYS, type RunningProgram } from '../test/support/virtual-terminal.ts';
import { claw, installedPeers } from './terminal/agents.ts';
import { echoDelays, msToShow, msUntilTyping, prompt } from './terminal/probes.ts';
import { cpuMs, isolateNetwork, openRig, quantile, type Rig } from './terminal/rig.ts';

/** A JavaScript engine tidies its heap for a while after its last work. That is not the cost of being idle. */
const SETTLE_MS = 30_000;
const IDLE_MS = 20_000;
const { values: flags } = parseArgs({
  options: {
    rounds: { type: 'string', default: '3' },
    turns: { type: 'string', default: '1000' },
    only: { type: 'string' },
  },
});

type Figures = Record<string, number>;

/** Prose, lists and code, at 100 deltas of 12 characters a second. */
function longReply(name: string, sections: number): ScriptedMessage {
  const section = (index: number): string =>
    `## ${name} ${index}\n\nThe **cart** adds up its lines, and \`total\` rounds once at the end, so that no cent is ` +
    `lost on the way from one line to the next.\n\n- Read the lines\n- Add them up\n\n\`\`\`ts\n` +
    `export function total${index}(lines: Line[]): number {\n  return lines.reduce((sum, line) => sum + line.cents, 0);\n}\n\`\`\`\n\n`;
  const text = `${Array.from({ length: sections }, (_, index) => section(index)).join('')}${name} ends.\n`;
  return { blocks: [{ text: text.match(/.{1,12}/gs) ?? [] }], delayMs: 10 };
}

async function freshSession(program: RunningProgram, rig: Rig): Promise<Figures> {
  const start = await msUntilTyping(program);
  rig.play(longReply('Watched', 30), longReply('Typed', 300));
  const beforeStream = cpuMs(program.pid);
  await prompt(program, 'Watched ends.');
  const streaming = cpuMs(program.pid) - beforeStream;
  await sleep(300);
  await prompt(program, 'Typed 2');
  const delays = await echoDelays(program);
  const escape = await msToShow(program, KEYS.escape, /Interrupted|aborted/);
  return {
    'ms until typing is accepted': start,
    'ms to echo while streaming, median': quantile(delays, 0.5),
    'ms to echo while streaming, 95%': quantile(delays, 0.95),
    'CPU ms for a streamed reply': streaming,
    'ms from Esc to the notice': escape,
  };
}

/** It also fills the agent's caches for the sessions that follow. */
async function idleSession(program: RunningProgram, rig: Rig): Promise<Figures> {
  await msUntilTyping(program);
  rig.play(longReply('Short', 2));
  await prompt(program, 'Short ends.');
  await sleep(SETTLE_MS);
  const before = cpuMs(program.pid);
  await sleep(IDLE_MS);
  return { 'CPU ms a second when idle': Math.max(0, cpuMs(program.pid) - before) / (IDLE_MS / 1000) };
}

/** Leaves the agent running, at the end of a long conversation. */
async function longSession(rig: Rig): Promise<RunningProgram> {
  const program = rig.launch();
  await msUntilTyping(program);
  for (let turn = 0; turn < Number(flags.turns); turn++) {
    const file = path.join(rig.cwd, `${turn}.txt`);
    fs.writeFileSync(file, `File ${turn}\n`);
    // A small count of tokens keeps every agent from compacting.
    rig.play({ blocks: [{ text: `Step ${turn} reads a file.` }, rig.agent.read(file)], usage: { input_tokens: 1000 } });
  }
  rig.play('All steps are over.');
  await prompt(program, 'All steps are over.', 1_800_000);
  console.error(`${rig.agent.name} has made ${flags.turns} turns, ${Math.round(process.uptime())} s into the run.`);
  return program;
}

async function echoAfterTurns(program: RunningProgram): Promise<Figures> {
  const delays = await echoDelays(program);
  return {
    [`ms to echo after ${flags.turns} turns, median`]: quantile(delays, 0.5),
    [`ms to echo after ${flags.turns} turns, 95%`]: quantile(delays, 0.95),
  };
}

isolateNetwork();
const agents = [claw, ...installedPeers()].filter(({ name }) => flags.only?.split(',').includes(name) ?? true);
const entrants = await Promise.all(
  agents.map(async (agent) => ({ rig: await openRig(agent), longRig: await openRig(agent), runs: [] as Figures[] })),
);
try {
  // Nothing here is timed by the clock, so the agents share the machine. Afterwards they take turns.
  const prepared = await Promise.all(
    entrants.map(async ({ rig, longRig, runs }) => {
      const [idle, program] = await Promise.all([rig.run(idleSession), longSession(longRig)]);
      runs.push(idle);
      return { program, runs };
    }),
  );
  await sleep(3000);
  for (const { program, runs } of prepared) runs.push(await echoAfterTurns(program));
  await Promise.all(prepared.map(({ program }) => program.kill('SIGTERM')));
  for (let round = 0; round < Number(flags.rounds); round++) {
    for (const { rig, runs } of entrants) runs.push(await rig.run(freshSession));
  }
} finally {
  for (const { rig, longRig } of entrants) await Promise.all([rig.close(), longRig.close()]);
}

const rows = [...new Set(entrants.flatMap(({ runs }) => runs.flatMap(Object.keys)))].map((row) => {
  const medians = entrants.map(({ runs }) =>
    quantile(
      runs.flatMap((run) => run[row] ?? []),
      0.5,
    ),
  );
  const [own = Number.NaN, ...others] = medians;
  const cells = agents.map(({ name }, index) => [name, Number(medians[index]?.toFixed(2))]);
  const best = Math.min(...others);
  const lead = others.length > 0 ? [['lead', best === own ? 1 : Number((best / own).toFixed(1))]] : [];
  return [row, Object.fromEntries([...cells, ...lead])];
});
console.table(Object.fromEntries(rows));
