// Times a program built on Claude's Agent SDK, with claw or Claude Code as the SDK's executable.
import assert from 'node:assert';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as z from 'zod';
import { lazy } from '../../src/lib/async/lazy.ts';
import { claude, claw } from '../harness/agents.ts';
import { besidePeers, type Benchmark, type PeerWorkload } from '../harness/benchmark.ts';
import { installFolder, REPOSITORY } from '../harness/install.ts';
import { delaysOf, expectResult, LAST_REPLY, type Exchange, type Step } from '../harness/model.ts';
import { inTurn, mean, times } from '../harness/numbers.ts';
import { source } from '../harness/projects.ts';
import type { Stage } from '../harness/stage.ts';

const CLIENTS = path.join(REPOSITORY, 'scripts/clients');
const CALLS = 40;

/** The part of the SDK that is used here. Its own types are missing until it is installed. */
interface AgentSdk {
  query(input: { prompt: string; options: object }): AsyncIterable<{ type: string; result?: string }>;
  createSdkMcpServer(server: { name: string; tools: unknown[]; alwaysLoad: boolean }): unknown;
  tool<Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    run: (input: z.output<z.ZodObject<Shape>>) => Promise<object>,
  ): unknown;
}

const sdk = lazy(() => createRequire(`${CLIENTS}/`)('@anthropic-ai/claude-agent-sdk') as AgentSdk);

interface Query {
  exchanges: Exchange[];
  msToRequest: number;
  msToResult: number;
}

async function query(stage: Stage, steps: Step[] = [], more: object = {}): Promise<Query> {
  const { cwd, env, agent } = stage;
  const options = { cwd, env, pathToClaudeCodeExecutable: agent.bin, ...more };
  const exchanges = stage.model.play(...steps);
  const startedAt = performance.now();
  let endedAt: number | undefined;
  for await (const { type, result } of sdk().query({ prompt: 'Do the task.', options })) {
    if (type === 'result' && result === LAST_REPLY) endedAt = performance.now();
  }
  assert(endedAt !== undefined && exchanges[0], `${agent.title} gave no result.`);
  return { exchanges, msToRequest: exchanges[0].receivedAt - startedAt, msToResult: endedAt - startedAt };
}

const reply: PeerWorkload = {
  title: 'One reply',
  measure: async (stage) => ({ 'ms from `query()` to the result': (await query(stage)).msToResult }),
};

const hook: PeerWorkload = {
  title: `${CALLS} reads with a \`PreToolUse\` hook`,
  async measure(stage) {
    let hookCalls = 0;
    async function count(): Promise<object> {
      hookCalls++;
      return {};
    }
    const steps = times(CALLS, (id) => [stage.call.read(stage.write(`f${id}.ts`, source(id, 12)))]);
    const { exchanges } = await query(stage, steps, { hooks: { PreToolUse: [{ hooks: [count] }] } });
    expectResult(exchanges, CALLS - 1, `value_${CALLS - 1}_11`);
    assert(hookCalls === CALLS, `${stage.agent.title} ran the hook ${hookCalls} times.`);
    return { 'ms a read': mean(delaysOf(exchanges)) };
  },
};

const tool: PeerWorkload = {
  title: `${CALLS} calls of an in-process tool`,
  async measure(stage) {
    const double = sdk().tool('double', 'Doubles a number.', { value: z.number() }, async ({ value }) => ({
      content: [{ type: 'text', text: `It is ${value * 2}.` }],
    }));
    const mcpServers = { math: sdk().createSdkMcpServer({ name: 'math', tools: [double], alwaysLoad: true }) };
    const steps = times(CALLS, (value) => [{ tool: 'mcp__math__double', input: { value } }]);
    const { exchanges, msToRequest } = await query(stage, steps, { mcpServers, allowedTools: ['mcp__math__double'] });
    expectResult(exchanges, CALLS - 1, `It is ${(CALLS - 1) * 2}.`);
    return { 'ms a call': mean(delaysOf(exchanges)), 'ms to the first request': msToRequest };
  },
};

export const agentSdk: Benchmark = besidePeers({
  title: "Delay through Claude's Agent SDK",
  agents: [claw, claude],
  runs: 11,
  install: () => installFolder(CLIENTS),
  warmUp: (stage) => inTurn(2, () => query(stage)),
  workloads: { reply, hook, tool },
});
