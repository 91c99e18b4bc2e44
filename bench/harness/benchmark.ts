// The two usual forms of a benchmark: claw beside its peers, and claw alone at two sizes.
import type { Api } from '../../test/support/vendors/index.ts';
import { claw, type Agent } from './agents.ts';
import { openStage, type Stage } from './stage.ts';
import { FigureTable, type Figures } from './table.ts';

export interface Selection {
  agents: Agent[];
  rows: string[];
  runs: number;
}

export interface Benchmark {
  title: string;
  /** All that it can run, and the usual number of runs. Flags may choose less. */
  defaults: Selection;
  /** Installs what it needs besides the agents. It is called while there is still a network. */
  install?(): void;
  run(selection: Selection): Promise<FigureTable>;
}

export interface PeerWorkload {
  title: string;
  /** By default every agent takes part. */
  suits?(agent: Agent): boolean;
  /** A large project for all agents to share. */
  project?(): string;
  measure(stage: Stage): Promise<Figures>;
}

export interface PeerBenchmark extends Pick<Benchmark, 'title' | 'install'> {
  agents: Agent[];
  /** By default each agent speaks its usual protocol. */
  api?: Api;
  runs: number;
  /** Fills an agent's caches before it is timed. */
  warmUp?(stage: Stage): Promise<unknown>;
  /** Gives each run a new project and home, for work that cannot be done twice in one. */
  isFresh?: boolean;
  workloads: Record<string, PeerWorkload>;
}

export interface SizedWorkload {
  title: string;
  /** `share` is 0.1 or 1. */
  measure(stage: Stage, share: number): Promise<Figures>;
}

export const SIZES = { 'A tenth': 0.1, 'Full size': 1 };

/** The chosen workloads. Each is announced when its turn comes, since a benchmark takes minutes. */
export function* chosen<T extends { title: string }>(workloads: Record<string, T>, rows: string[]): Generator<T> {
  for (const [name, workload] of Object.entries(workloads)) {
    if (!rows.includes(name)) continue;
    console.error(`  ${name}: ${workload.title}`);
    yield workload;
  }
}

/** The agents take turns within each run, so that a drift in the machine's speed meets them all alike. */
export function besidePeers(benchmark: PeerBenchmark): Benchmark {
  const { title, install, api, workloads } = benchmark;

  async function measure(workload: PeerWorkload, agents: Agent[], runs: number, table: FigureTable): Promise<void> {
    await using open = new AsyncDisposableStack();
    const project = workload.project?.();
    const stages: Stage[] = [];
    for (const agent of agents) stages.push(open.use(await openStage(agent, { api, project })));
    for (const stage of stages) await benchmark.warmUp?.(stage);
    for (let run = 0; run < runs; run++) {
      for (const stage of stages) table.add(workload.title, stage.agent.title, await workload.measure(stage));
    }
  }

  return {
    title,
    install,
    defaults: { agents: benchmark.agents, rows: Object.keys(workloads), runs: benchmark.runs },
    async run({ agents, rows, runs }) {
      const columns = agents.map((agent) => agent.title);
      const table = new FigureTable(columns, { hasLead: agents[0] === claw });
      const [stagings, runsEach] = benchmark.isFresh ? [runs, 1] : [1, runs];
      for (const workload of chosen(workloads, rows)) {
        const entrants = agents.filter((agent) => workload.suits?.(agent) ?? true);
        for (let staging = 0; staging < stagings; staging++) await measure(workload, entrants, runsEach, table);
      }
      return table;
    },
  };
}

/** Each run has a new project and home. The smaller size shows how a figure grows. */
export function atTwoSizes(title: string, workloads: Record<string, SizedWorkload>): Benchmark {
  return {
    title,
    defaults: { agents: [claw], rows: Object.keys(workloads), runs: 1 },
    async run({ rows, runs }) {
      const table = new FigureTable(Object.keys(SIZES));
      for (const workload of chosen(workloads, rows)) {
        for (let run = 0; run < runs; run++) {
          for (const [size, share] of Object.entries(SIZES)) {
            await using stage = await openStage();
            table.add(workload.title, size, await workload.measure(stage, share));
          }
        }
      }
      return table;
    },
  };
}
