import type { Approval, ApprovalRequest, Decision, JsonObject, SessionEvent, ToolManifest } from '../../sdk/index.ts';
import type { FireHooks } from '../model/contract.ts';
import type { CallContext, RegisteredTool } from '../plugin-host/contract.ts';
import type { Secrets } from '../secrets/index.ts';

/** What the scheduler needs from the agent that it works for. */
export interface SchedulerDependencies {
  /** The tools that this agent may call, by name or alias. */
  findTool(name: string): RegisteredTool | undefined;
  /** Also waits for a tool that is on its way. A string says why there is none. */
  resolveTool(name: string, signal: AbortSignal): Promise<RegisteredTool | string>;
  decide(tool: ToolManifest, input: JsonObject, mustAsk?: string): Promise<Decision>;
  /** Absent when there is nobody to ask. */
  approve: ((request: ApprovalRequest, signal: AbortSignal) => Promise<Approval>) | undefined;
  fireHooks: FireHooks;
  hasGuards(): boolean;
  isReadOnlyAgent(type: unknown): boolean;
  contextFor(plugin: string, signal: AbortSignal): CallContext;
  hiddenPaths(): string[];
  modelReadsPdf(): boolean;
  lastSeen(path: string): string | undefined;
  /** The reason to ask about a call that would destroy what undo cannot bring back, in the modes that ask. */
  warnOfLoss(tool: ToolManifest, input: JsonObject, signal: AbortSignal): Promise<string | undefined>;
  /** Wraps each run, so that its changes can be undone. */
  track<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>, signal: AbortSignal): Promise<T>;
  secrets: Secrets;
  /** Where a relative path and `~` start. */
  place: { cwd: string; home: string };
  isSubagent: boolean;
  outputDir: string;
  emit(event: SessionEvent): void;
}
