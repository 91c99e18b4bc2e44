// What work side by side costs: isolated subagents, merging a worktree, and many sandboxed sessions in one process.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atTwoSizes, type Benchmark } from '../harness/benchmark.ts';
import { createClawSession } from '../harness/clients.ts';
import { expectNoFailedCall } from '../harness/model.ts';
import { inTurn, median, times } from '../harness/numbers.ts';
import { cpuMs, descendantsOf } from '../harness/processes.ts';
import { treeFile, writeRepository } from '../harness/projects.ts';
import type { Stage } from '../harness/stage.ts';
import { expectMerged, isolatedAgents, subagentReplies } from '../harness/subagents.ts';
import type { Figures } from '../harness/table.ts';

const FILES = 20_000;
const MEASURED_SECONDS = 8;
const CONNECTIONS_PER_SESSION = 100;

/** It leaves closed connections in the kernel's table, as each session's requests do, and keeps the counts changing. */
const TRAFFIC = `
  const server = net.createServer((socket) => socket.resume()).listen(0, '127.0.0.1', async () => {
    const connect = () => net.connect(server.address().port, '127.0.0.1').resume();
    for (let left = Number(process.argv[1]); left > 0; left--) await events.once(connect().end(), 'close');
    console.log('busy');
    setInterval(() => setTimeout((socket) => socket.end(), Math.random() * 2000, connect()), 20);
  });
  process.stdin.resume().on('end', process.exit);`;

async function agents(stage: Stage, share: number): Promise<Figures> {
  const count = 30 * share;
  writeRepository(stage.cwd, FILES);
  stage.model.otherwise = subagentReplies(stage, 5000);
  const { exchanges, startedAt, ms, peakMb } = await stage.prompt([isolatedAgents(count)], { sandbox: true });
  expectMerged(stage, count);
  const turnMs = (exchanges.at(-1)?.repliedAt ?? Number.NaN) - startedAt;
  return { 's for the turn': turnMs / 1000, 's until claw has exited': ms / 1000, 'peak MB': peakMb };
}

async function merge(stage: Stage, share: number): Promise<Figures> {
  const count = 2000 * share;
  writeRepository(stage.cwd, FILES);
  await stage.prompt([], { args: ['--worktree', 'bench'] });
  const [worktree] = fs.globSync(`${stage.home}/.claw/worktrees/*/bench`);
  if (worktree === undefined) throw new Error('claw has made no worktree.');
  times(count, (id) => fs.appendFileSync(path.join(worktree, treeFile(id)), 'changed();\n'));
  const rounds = await inTurn(3, async () => {
    const diff = await stage.run('merge', '--diff');
    const merged = await stage.run('merge', '--yes');
    expectMerged(stage, count);
    return { diff, merged, undone: await stage.run('undo', '--yes') };
  });
  return {
    'ms for `claw merge --diff`': median(rounds.map(({ diff }) => diff.ms)),
    'ms for the merge': median(rounds.map(({ merged }) => merged.ms)),
    'ms to undo it': median(rounds.map(({ undone }) => undone.ms)),
  };
}

/** A sandbox watches the machine's ports, which costs most while loopback is busy. */
async function idleSessions(stage: Stage, share: number): Promise<Figures> {
  const count = 50 * share;
  await using open = new AsyncDisposableStack();
  await inTurn(count, async () => {
    const session = open.adopt(await createClawSession(stage), (opened) => opened.close());
    const exchanges = stage.model.play([{ tool: 'bash', input: { command: 'sleep 600', run_in_background: true } }]);
    await Array.fromAsync(session.prompt('Start the job.'));
    expectNoFailedCall(exchanges);
  });
  const sandboxes = descendantsOf(process.pid);
  const traffic = spawn(process.execPath, ['-e', TRAFFIC, String(count * CONNECTIONS_PER_SESSION)]);
  open.defer(() => void traffic.kill());
  await once(traffic.stdout, 'data');
  await sleep(10_000);

  const [ownBefore, sandboxesBefore] = [cpuMs([process.pid]), cpuMs(sandboxes)];
  await sleep(MEASURED_SECONDS * 1000);
  return {
    "claw's CPU ms a second": (cpuMs([process.pid]) - ownBefore) / MEASURED_SECONDS,
    "the sandboxes' CPU ms a second": (cpuMs(sandboxes) - sandboxesBefore) / MEASURED_SECONDS,
  };
}

export const parallel: Benchmark = atTwoSizes('Parallel work', {
  agents: { title: '30 isolated subagents that think for 5 s, in 20,000 files', measure: agents },
  merge: { title: 'A worktree with 2,000 changes, in 20,000 files', measure: merge },
  idle: { title: '50 idle sandboxed sessions in one process', measure: idleSessions },
});
