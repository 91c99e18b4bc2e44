// Times claw beside its peers on the same scripted work. The model answers at once, so all the time is the agent's own.
import assert from 'node:assert';
import { claude, claw, codex, opencode, pi } from '../harness/agents.ts';
import { besidePeers, type Benchmark, type PeerWorkload } from '../harness/benchmark.ts';
import { delaysOf, expectResult, LAST_REPLY, type ModelRequest, type Step } from '../harness/model.ts';
import { inTurn, mean, times } from '../harness/numbers.ts';
import { source, writeRepository } from '../harness/projects.ts';
import { makeScratch } from '../harness/scratch.ts';
import type { PromptRun, Stage } from '../harness/stage.ts';

/** A run of one reply, and the prompt that it sent. That is put together afterwards, so that it takes none of the time. */
async function oneReply(stage: Stage, resume = false): Promise<PromptRun & { prompt: string }> {
  let request: ModelRequest | undefined;
  const step: Step = (received) => {
    request = received;
    return LAST_REPLY;
  };
  const run = await stage.prompt([step], { resume });
  return { ...run, prompt: request?.prompt() ?? '' };
}

const start: PeerWorkload = {
  title: 'One prompt, one reply',
  async measure(stage) {
    const { msToRequest, ms, peakMb, prompt } = await oneReply(stage);
    return { 'ms to the request': msToRequest, 'ms in all': ms, 'peak MB': peakMb, 'prompt KB': prompt.length / 1000 };
  },
};

const read: PeerWorkload = {
  title: '300 turns, each a read',
  suits: ({ calls }) => 'read' in calls,
  async measure(stage) {
    const files = times(300, (id) => stage.write(`src/f${id}.ts`, source(id, 12)));
    const { exchanges, peakMb } = await stage.prompt(files.map((file) => [stage.call.read(file)]));
    expectResult(exchanges, 299, 'value_299_11');
    const resumed = await oneReply(stage, true);
    assert(resumed.prompt.includes('value_299_11'), `${stage.agent.title} did not resume the conversation.`);
    const delays = delaysOf(exchanges);
    return {
      'ms a turn': mean(delays),
      'ms a turn, over the last 30': mean(delays.slice(-30)),
      'peak MB': peakMb,
      'ms to resume': resumed.msToRequest,
    };
  },
};

const edit: PeerWorkload = {
  title: '40 edits of a 600-line file',
  suits: ({ calls }) => 'edit' in calls,
  async measure(stage) {
    const file = stage.write('big.ts', source(1, 600));
    const edits = times(40, (index) => [stage.call.edit(file, `compute(1, ${index * 10});`, `changed(${index});`)]);
    const { exchanges } = await stage.prompt([[stage.call.read(file)], ...edits]);
    assert(stage.read(file).match(/changed\(/g)?.length === edits.length, `${stage.agent.title} left out edits.`);
    return { 'ms an edit': mean(delaysOf(exchanges).slice(1)) };
  },
};

function commands(title: string, sandbox: boolean): PeerWorkload {
  return {
    title,
    suits: (agent) => !sandbox || agent === claw || agent === codex,
    async measure(stage) {
      const steps = times(40, (index) => [stage.call.bash(`echo $((${index} + 1000)) | tee out.txt`)]);
      const { exchanges } = await stage.prompt(steps, { sandbox });
      expectResult(exchanges, 39, '1039');
      return { 'ms a call': mean(delaysOf(exchanges)) };
    },
  };
}

const shell = commands('40 short commands', false);
const sandbox = commands('40 short commands in a sandbox', true);

const search: PeerWorkload = {
  title: '8 greps of 20,000 files',
  suits: ({ calls }) => 'grep' in calls,
  project() {
    const folder = makeScratch();
    writeRepository(folder, 20_000);
    return folder;
  },
  async measure(stage) {
    const idsOf = (step: number): number[] => times(8, (index) => step * 5000 + index * 611);
    const steps = times(3, (step) => idsOf(step).map((id) => stage.call.grep(`value_${id}_59 `)));
    const { exchanges, msToRequest } = await stage.prompt(steps);
    for (const id of idsOf(2)) expectResult(exchanges, 2, `compute(${id}, 59)`);
    return { ms: mean(delaysOf(exchanges)), 'ms to the first request': msToRequest };
  },
};

const stream: PeerWorkload = {
  title: 'A reply of 20,000 deltas',
  async measure(stage) {
    const words = times(20_000, (index) => `word${index}${index % 12 ? ' ' : '\n'}`);
    const { exchanges, startedAt, ms, stdout } = await stage.prompt([[{ text: [...words, LAST_REPLY] }]]);
    assert(stdout.includes('word19999'), `${stage.agent.title} did not print the whole reply.`);
    return { 'ms to the exit': startedAt + ms - (exchanges[0]?.repliedAt ?? Number.NaN) };
  },
};

const warmUp = (stage: Stage): Promise<unknown> => inTurn(2, () => stage.prompt());

export const race: Benchmark = besidePeers({
  title: 'Delay, headless',
  agents: [claw, claude, codex, pi, opencode],
  runs: 5,
  warmUp,
  workloads: { start, read, edit, shell, sandbox, search, stream },
});

export const responses: Benchmark = besidePeers({
  title: "Delay on OpenAI's Responses API",
  agents: [claw, codex, pi],
  api: 'openai-responses',
  runs: 5,
  warmUp,
  workloads: { start, read, shell, stream },
});
