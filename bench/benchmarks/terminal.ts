// Measures the terminal UI beside its peers, on a real pty with a headless xterm.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScriptedMessage } from '../../src/host/model/scripted/reply.ts';
import { KEYS } from '../../test/support/virtual-terminal.ts';
import { claude, claw, pi } from '../harness/agents.ts';
import { chosen, type Benchmark } from '../harness/benchmark.ts';
import { LAST_REPLY } from '../harness/model.ts';
import { median, times } from '../harness/numbers.ts';
import { cpuMs, treeOf } from '../harness/processes.ts';
import { openStage, type Stage } from '../harness/stage.ts';
import { FigureTable, type Figures } from '../harness/table.ts';
import { echoDelays, launch, msToShow, msUntilTyping, prompt } from '../harness/terminal.ts';

/** A JavaScript engine tidies its heap for a while after its last work. That is not the cost of being idle. */
const SETTLE_MS = 30_000;
const IDLE_SECONDS = 20;
const TURNS = 1000;

/** Prose, lists and code, at 100 deltas of 12 characters a second. */
function longReply(name: string, sections: number): ScriptedMessage {
  const section = (index: number): string =>
    `## ${name} ${index}\n\nThe **cart** adds up its lines, and \`total\` rounds once at the end, so that no cent is ` +
    `lost on the way from one line to the next.\n\n- Read the lines\n- Add them up\n\n\`\`\`ts\n` +
    `export function total${index}(lines: Line[]): number {\n  return lines.reduce((sum, line) => sum + line.cents, 0);\n}\n\`\`\`\n\n`;
  const text = `${times(sections, section).join('')}${name} ends.\n`;
  return { blocks: [{ text: text.match(/.{1,12}/gs) ?? [] }], delayMs: 10 };
}

/** Fills the agent's caches. */
async function warmUp(stage: Stage): Promise<void> {
  await using program = launch(stage);
  await msUntilTyping(program);
  stage.model.play(longReply('Short', 2));
  await prompt(program, 'Short ends.');
}

async function newSession(stage: Stage): Promise<Figures> {
  await using program = launch(stage);
  const start = await msUntilTyping(program);
  stage.model.play(longReply('Watched', 30), longReply('Typed', 300));
  const cpuBefore = cpuMs(treeOf(program.pid));
  await prompt(program, 'Watched ends.');
  const streaming = cpuMs(treeOf(program.pid)) - cpuBefore;
  await sleep(300);
  await prompt(program, 'Typed 2');
  return {
    'ms until typing is accepted': start,
    'CPU ms for a streamed reply': streaming,
    'ms to echo a key while a reply streams': median(await echoDelays(program)),
    'ms from Esc to its notice': await msToShow(program, KEYS.escape, /Interrupted|aborted/),
  };
}

async function longSession(stage: Stage): Promise<Figures> {
  await using program = launch(stage);
  await msUntilTyping(program);
  const steps = times(TURNS, (turn): ScriptedMessage => {
    const read = stage.call.read(stage.write(`${turn}.txt`, `File ${turn}\n`));
    // A small count of tokens keeps every agent from compacting.
    return { blocks: [{ text: `Step ${turn} reads a file.` }, read], usage: { input_tokens: 1000 } };
  });
  stage.model.play(...steps);
  await prompt(program, LAST_REPLY, 1_800_000);
  await sleep(3000);
  return { 'ms to echo a key': median(await echoDelays(program)) };
}

async function idleSession(stage: Stage): Promise<Figures> {
  await using program = launch(stage);
  await msUntilTyping(program);
  stage.model.play(longReply('Short', 2));
  await prompt(program, 'Short ends.');
  await sleep(SETTLE_MS);
  const cpuBefore = cpuMs(treeOf(program.pid));
  await sleep(IDLE_SECONDS * 1000);
  return { 'CPU ms a second': Math.max(0, cpuMs(treeOf(program.pid)) - cpuBefore) / IDLE_SECONDS };
}

/** The slow ones run once. Idle agents do not disturb each other, so they share the wait. */
const WORKLOADS = {
  new: { title: 'A new session', measure: newSession, isRepeated: true, isShared: false },
  long: { title: 'After 1,000 turns', measure: longSession, isRepeated: false, isShared: false },
  idle: { title: 'Idle', measure: idleSession, isRepeated: false, isShared: true },
};

export const terminal: Benchmark = {
  title: 'Delay in the terminal',
  defaults: { agents: [claw, claude, pi], rows: Object.keys(WORKLOADS), runs: 3 },
  async run({ agents, rows, runs }) {
    const table = new FigureTable(
      agents.map(({ title }) => title),
      { hasLead: agents[0] === claw },
    );
    await using open = new AsyncDisposableStack();
    const stages = await Promise.all(agents.map(async (agent) => open.use(await openStage(agent))));
    await Promise.all(stages.map(warmUp));
    for (const { title, measure, isRepeated, isShared } of chosen(WORKLOADS, rows)) {
      const record = async (stage: Stage): Promise<void> => table.add(title, stage.agent.title, await measure(stage));
      for (let run = 0; run < (isRepeated ? runs : 1); run++) {
        if (isShared) await Promise.all(stages.map(record));
        else for (const stage of stages) await record(stage);
      }
    }
    return table;
  },
};
