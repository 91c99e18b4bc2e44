// The entry point of `npm run bench`. Tables go to the standard output, and progress to the standard error.
import { parseArgs } from 'node:util';
import { messageOf } from '../src/lib/errors.ts';
import { bill } from './benchmarks/bill.ts';
import { files } from './benchmarks/files.ts';
import { interfaces } from './benchmarks/interfaces.ts';
import { parallel } from './benchmarks/parallel.ts';
import { plugins } from './benchmarks/plugins.ts';
import { race, responses } from './benchmarks/race.ts';
import { agentSdk } from './benchmarks/sdk.ts';
import { sessions } from './benchmarks/sessions.ts';
import { terminal } from './benchmarks/terminal.ts';
import { AGENTS } from './harness/agents.ts';
import type { Benchmark, Selection } from './harness/benchmark.ts';
import { checkPrograms, installPackages, PEERS } from './harness/install.ts';
import { IS_ISOLATED, isolateNetwork } from './harness/network.ts';

const BENCHMARKS: Record<string, Benchmark> = {
  bill,
  race,
  responses,
  sdk: agentSdk,
  terminal,
  interfaces,
  files,
  sessions,
  plugins,
  parallel,
};

const USAGE = `Usage: npm run bench -- [benchmark...] [--agents claw,pi] [--rows start,read] [--runs 3]

With no name, it runs bill and race. The peers go into bench/.peers, or into the folder that PEERS names.
The agents are ${Object.keys(AGENTS).join(', ')}. The benchmarks and their rows are:

${Object.entries(BENCHMARKS)
  .map(([name, { defaults }]) => `  ${name.padEnd(12)}${defaults.rows.join(', ')}`)
  .join('\n')}`;

function checkKnown(kind: string, names: string[] | undefined, known: string[]): void {
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no ${kind} "${unknown}". Choose from: ${known.join(', ')}.`);
}

interface Flags {
  agents?: string;
  rows?: string;
  runs?: string;
}

/** What the flags leave of each benchmark. One with no agent or no row left is dropped. */
function select(names: string[], flags: Flags): [Benchmark, Selection][] {
  checkKnown('benchmark', names, Object.keys(BENCHMARKS));
  const benchmarks = names.flatMap((name) => BENCHMARKS[name] ?? []);
  const [agentNames, rowNames] = [flags.agents?.split(','), flags.rows?.split(',')];
  checkKnown('agent', agentNames, Object.keys(AGENTS));
  checkKnown('row', rowNames, [...new Set(benchmarks.flatMap(({ defaults }) => defaults.rows))]);
  if (flags.runs !== undefined && !/^[1-9]\d*$/.test(flags.runs)) throw new Error('--runs takes a number from 1 up.');

  const selected = benchmarks.flatMap((benchmark): [Benchmark, Selection][] => {
    const { defaults } = benchmark;
    const agents = defaults.agents.filter((agent) => agentNames?.some((name) => AGENTS[name] === agent) ?? true);
    const rows = defaults.rows.filter((row) => rowNames?.includes(row) ?? true);
    const runs = Number(flags.runs ?? defaults.runs);
    return agents.length > 0 && rows.length > 0 ? [[benchmark, { agents, rows, runs }]] : [];
  });
  if (selected.length === 0) throw new Error(`None of those agents takes part in ${names.join(' or ')}.`);
  return selected;
}

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const options = { agents: text, rows: text, runs: text, help: { type: 'boolean' } } as const;
  const { values: flags, positionals } = parseArgs({ options, allowPositionals: true });
  if (flags.help) return console.log(USAGE);
  const selected = select(positionals.length > 0 ? positionals : ['bill', 'race'], flags);

  if (!IS_ISOLATED) {
    checkPrograms();
    for (const [benchmark, { agents }] of selected) {
      installPackages(PEERS, Object.fromEntries(agents.flatMap(({ packages }) => Object.entries(packages))));
      benchmark.install?.();
    }
    isolateNetwork();
  }
  for (const [benchmark, selection] of selected) {
    console.error(benchmark.title);
    console.log(`## ${benchmark.title}\n\n${String(await benchmark.run(selection))}\n`);
  }
}

// An exit, unlike death by a signal, stops the agents and removes the scratch folders.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
await main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
