import path from 'node:path';
import { isAbsent } from '../../lib/files/disk.ts';
import { pathOnDisk } from '../../lib/files/lookalikes.ts';
import { isInside, resolvePath } from '../../lib/files/paths.ts';
import { mapTexts, pathFields } from '../../lib/schema/field-paths.ts';
import type { Decision, HookedCall, JsonObject, PermissionLevel, ToolCall, ToolManifest } from '../../sdk/index.ts';
import type { RegisteredTool } from '../plugin-host/contract.ts';
import { summarizeCall } from './call-summary.ts';
import type { SchedulerDependencies } from './contract.ts';
import { readInput } from './input.ts';
import { toolContext } from './tool-context.ts';

/** A call that may run, with its validated input. */
export interface Admitted {
  call: ToolCall;
  tool: RegisteredTool;
  input: JsonObject;
  confinement: PermissionLevel;
  context?: string;
}

export interface Refused {
  refusal: string;
  denied?: boolean;
  halt?: string;
}

type Checked = Admitted & { decision: Exclude<Decision, { behavior: 'deny' }> };

/** Validates a call and applies the rules and the mode. It runs no hook and asks nobody. */
export async function check(
  call: ToolCall,
  deps: SchedulerDependencies,
  signal: AbortSignal,
  mustAsk?: string,
): Promise<Checked | Refused> {
  const tool = await deps.tools.resolve(call.name, signal);
  if (typeof tool === 'string') return { refusal: tool };
  const validation = await readInput(tool, call.input);
  if (!validation.ok) return { refusal: `Invalid input for ${call.name}: ${validation.problem}` };
  const given = withPaths(validation.input, tool.manifest, (written) => inOwnCheckout(written, deps.workspace));
  const input = withPaths(given, tool.manifest, (written) => pathOnDisk(written, deps.workspace));
  // A deny rule may use either spelling of a path.
  const asWritten = await deps.tools.decide(tool.manifest, given, mustAsk);
  const isFinal = input === given || asWritten.behavior === 'deny';
  const decision = isFinal ? asWritten : await deps.tools.decide(tool.manifest, input, mustAsk);
  if (decision.behavior === 'deny') return { refusal: `Permission denied. ${decision.reason}`, denied: true };
  return { call, tool, input, confinement: decision.confinement, decision };
}

/** The very same object, unless `map` changes a path. */
function withPaths(input: JsonObject, { access }: ToolManifest, map: (written: string) => string): JsonObject {
  return mapTexts(input, pathFields(access), map);
}

/** An isolated agent that names a file of the project means its own copy, unless only the project has it. */
function inOwnCheckout(written: string, workspace: SchedulerDependencies['workspace']): string {
  const { root, original } = workspace;
  if (original === undefined) return written;
  const file = resolvePath(written, workspace);
  if (!isInside(file, original.root)) return written;
  const copy = path.join(root, path.relative(original.root, file));
  return isAbsent(path.dirname(copy)) && !isAbsent(path.dirname(file)) ? written : copy;
}

/** Everything that comes before a run: validation, deny rules, PreToolUse hooks, and the mode, which may ask. */
export async function admit(
  call: ToolCall,
  deps: SchedulerDependencies,
  signal: AbortSignal,
): Promise<Admitted | Refused> {
  const first = await check(call, deps, signal);
  if ('refusal' in first) return first;
  const hooks = await deps.fireHooks('PreToolUse', hookedCall(first), signal);
  const block = hooks.block ?? hooks.halt;
  if (block !== undefined) return { refusal: `A hook blocked this call: ${block}`, denied: true, halt: hooks.halt };

  const checked = hooks.input === undefined ? first : await check({ ...call, input: hooks.input }, deps, signal);
  if ('refusal' in checked) return checked;
  const isAnswered =
    hooks.permission === 'allow' && !(checked.decision.behavior === 'ask' && checked.decision.insistent);
  const mustAsk = hooks.permission === 'ask' ? 'A hook wants this call confirmed.' : undefined;
  const judged = isAnswered ? checked : await withLossWarning(checked, deps, signal);
  if ('refusal' in judged) return judged;
  const approved = isAnswered ? judged : await askIfNeeded(judged, mustAsk, deps, signal);
  return 'refusal' in approved ? approved : { ...approved, call, context: hooks.context };
}

/** Commands run unasked because undo is there. So one that would destroy what undo has no copy of is asked about. */
async function withLossWarning(
  checked: Checked,
  deps: SchedulerDependencies,
  signal: AbortSignal,
): Promise<Checked | Refused> {
  const { tool, input, decision } = checked;
  const warning = await deps.warnOfLoss(tool.manifest, input, signal);
  if (warning === undefined) return checked;
  if (decision.behavior === 'ask')
    return { ...checked, decision: { ...decision, reason: `${decision.reason} ${warning}`, rules: [] } };
  return check({ ...checked.call, input }, deps, signal, warning);
}

/** Checks a further input of a running call, as after a redirect. */
export async function authorize(
  call: ToolCall,
  mustAsk: string | undefined,
  deps: SchedulerDependencies,
  signal: AbortSignal,
): Promise<boolean> {
  const checked = await check(call, deps, signal, mustAsk);
  return !('refusal' in checked) && (await askIfNeeded(checked, undefined, deps, signal)) === checked;
}

export function hookedCall({ call, tool, input }: Admitted): HookedCall {
  const { name, aliases = [], access = {} }: ToolManifest = tool.manifest;
  return { callId: call.id, tool: name, aliases, access, input };
}

/** Resolves to the very same call, unless it is refused or the approval gives it another input. */
async function askIfNeeded(
  checked: Checked,
  mustAsk: string | undefined,
  deps: SchedulerDependencies,
  signal: AbortSignal,
): Promise<Checked | Refused> {
  const { call, tool, input, decision } = checked;
  const reason = mustAsk ?? (decision.behavior === 'ask' ? decision.reason : undefined);
  if (reason === undefined) return checked;
  if (deps.approve === undefined) {
    return {
      refusal: `Permission denied, since this needs approval and nobody is here to give it. ${reason}`,
      denied: true,
    };
  }
  // A preview that fails, such as an edit with no match, leaves the run to report why.
  const context = toolContext(checked, deps, signal, { authorize: () => Promise.resolve(false) });
  const views = (await tool.preview?.(input, context).catch(() => undefined)) ?? [];
  const rules = decision.behavior === 'ask' && mustAsk === undefined ? decision.rules : [];
  const summary = summarizeCall(input, tool.manifest, deps.workspace.cwd);
  const approval = await deps.approve(
    { callId: call.id, tool: tool.manifest.name, input, summary, reason, views, rules, subagent: context.subagent },
    signal,
  );
  if (approval.decision !== 'deny')
    return approval.input === undefined ? checked : check({ ...call, input: approval.input }, deps, signal);
  const why = approval.reason ? `They said: ${approval.reason}` : 'Do not try to get the same effect another way.';
  return { refusal: `The user refused this call. ${why}`, denied: true };
}
