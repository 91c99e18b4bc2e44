import type { JsonObject } from '../../sdk/index.ts';
import { randomId } from '../../sdk/random-id.ts';
import type { CallOutcome } from '../agent/ports.ts';
import type { SchedulerDependencies } from '../scheduler/dependencies.ts';
import { Round } from '../scheduler/round.ts';
import type { Runtime } from './runtime.ts';

/** For each runtime, the files that direct calls have read. A client with no history needs them to edit. */
const seenDirectly = new WeakMap<Runtime, Map<string, string>>();

/** Runs one call that no model made, through the same scheduler. By default it is not shown. */
export async function callTool(
  runtime: Runtime,
  name: string,
  input: JsonObject,
  signal: AbortSignal,
  overrides: Partial<SchedulerDependencies> = {},
): Promise<CallOutcome> {
  const seen = seenDirectly.get(runtime) ?? new Map<string, string>();
  seenDirectly.set(runtime, seen);
  const deps = { ...runtime.scheduling, emit() {}, lastSeen: (file: string) => seen.get(file), ...overrides };
  const call = { id: `direct_${randomId()}`, name, input };
  const [outcome] = await new Round(deps, signal).settle([call], { starting() {}, ended() {} });
  if (outcome === undefined) throw new Error(`${name} gave no result.`);
  for (const [file, fingerprint] of Object.entries(outcome.seen ?? {})) seen.set(file, fingerprint);
  if (outcome.context !== undefined) runtime.scope.conversation().note(outcome.context);
  return outcome;
}
