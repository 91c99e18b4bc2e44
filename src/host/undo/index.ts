import { unlessAborted } from '../../lib/async/abort.ts';
import { randomId } from '../../lib/random-id.ts';
import type { JsonObject, ToolManifest } from '../../sdk/index.ts';
import type { Recorder } from './capture/recorder.ts';
import type { CheckpointOptions, Checkpoints } from './contract.ts';
import type { UndoPlanner } from './restore/planner.ts';
import type { StepHeader } from './storage/step.ts';

/** A model that takes this long leaves time to look at the workspace. */
const IDLE_MS = 150;
const LOAD_DURING_READ_MS = 30;
const HOOK = { text: 'a hook', writes: [] };

interface RunningCall {
  tool: ToolManifest;
  input: JsonObject;
  ended: Promise<void>;
  /** In the steps that have opened since it began. */
  tracked: Promise<void>[];
}

/** Until a tool is called or the model keeps claw waiting, nothing is loaded and nothing is read. */
export function createCheckpoints(options: CheckpointOptions): Checkpoints {
  let loaded: Promise<Recorder> | undefined;
  let prompt: StepHeader | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  let merging: Promise<unknown> = Promise.resolve();
  /** The step that is open between prompts, for the subagents that work in the background. */
  let backgroundStep: StepHeader | undefined;
  let backgroundLabel = '';
  const running = new Set<RunningCall>();
  const changedFiles = new Set<string>();
  let calls = 0;
  let isIdle = false;

  const recorder = (): Promise<Recorder> =>
    (loaded ??= import('./capture/recorder.ts').then(
      ({ Recorder }) => new Recorder(options, () => prompt !== undefined && !isIdle),
    ));

  const labelOf = (text: string): string => (options.isTransient ? 'an unsaved prompt' : text);

  async function planner(): Promise<UndoPlanner> {
    await endBackgroundStep();
    return (await import('./restore/planner.ts')).UndoPlanner.open(options);
  }

  async function endBackgroundStep(): Promise<void> {
    if (prompt !== undefined && prompt === backgroundStep) await promptEnded();
  }

  function openStep(promptId: string, text: string): StepHeader {
    isIdle = false;
    const label = labelOf(text).slice(0, 200);
    prompt = { kind: 'prompt', at: Date.now(), conversationId: options.conversationId(), promptId, label };
    awaitIdleness();
    return prompt;
  }

  function awaitIdleness(): void {
    clearTimeout(idleTimer);
    if (!prompt || calls > 0) return;
    idleTimer = setTimeout(useIdleness, IDLE_MS).unref();
  }

  function useIdleness(): void {
    isIdle = true;
    void recorder().then((it) => prompt && it.prepare(prompt));
  }

  async function counted<T>(run: () => Promise<T>): Promise<T> {
    calls++;
    isIdle = false;
    clearTimeout(idleTimer);
    try {
      return await run();
    } finally {
      calls--;
      awaitIdleness();
    }
  }

  async function closeStep(): Promise<void> {
    prompt = undefined;
    clearTimeout(idleTimer);
    await merging;
    for (const file of (await (await loaded)?.finish()) ?? []) changedFiles.add(file);
  }

  /** A background subagent's command may outlast the step that it began in. The rest of its work is the next step's. */
  function carryOver(): void {
    for (const call of running) {
      const step = prompt ?? (backgroundStep = openStep(randomId(), backgroundLabel));
      call.tracked.push(
        recorder().then((it) => it.track(step, call.tool, call.input, () => call.ended, { isCarriedOver: true })),
      );
    }
  }

  async function promptEnded(): Promise<void> {
    await closeStep();
    carryOver();
  }

  async function trackWrites<T>(
    step: StepHeader,
    tool: ToolManifest,
    input: JsonObject,
    run: () => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const { promise: ended, resolve } = Promise.withResolvers<void>();
    const call: RunningCall = { tool, input, ended, tracked: [] };
    // A file tool keeps its own copies, and records them whenever it ends.
    if (tool.access?.writes === undefined || tool.isolated) running.add(call);
    function end(): void {
      running.delete(call);
      resolve();
    }
    try {
      return await (await recorder()).track(step, tool, input, () => run().finally(end), { signal });
    } finally {
      end();
      await Promise.allSettled(call.tracked);
    }
  }

  return {
    api: {
      capture(run) {
        const current = prompt;
        return current ? counted(async () => (await recorder()).trackCommand(current, HOOK, run)) : run();
      },
      planUndo: async (steps, paths) => (await planner()).undo(steps, paths),
      planRewind: async (promptIds, first) => (await planner()).rewind(promptIds, first),
      planReview: async (prompts) => (await planner()).review(prompts),
      countChangedFiles: async () => (await planner()).countChangedFiles(),
    },
    async promptStarted(promptId, text) {
      if (prompt !== undefined) await closeStep();
      openStep(promptId, text);
      carryOver();
    },
    ensureStep(label) {
      backgroundLabel = label;
      if (prompt === undefined) backgroundStep = openStep(randomId(), label);
    },
    endBackgroundStep,
    async warnOfLoss(tool, input, signal) {
      const current = prompt;
      if (!current || tool.access?.command === undefined) return undefined;
      return unlessAborted(
        counted(async () => (await recorder()).warnOfLoss(current, tool, input)),
        signal,
      );
    },
    track(tool, input, run, signal) {
      const current = prompt;
      if (!current) return run();
      if (tool.requiredPermission === 'read-only') {
        // The first read waits for its worker to start, and a change is likely to follow it.
        if (loaded === undefined)
          setTimeout(() => void (prompt && recorder().catch(() => {})), LOAD_DURING_READ_MS).unref();
        return counted(run);
      }
      return counted(() => trackWrites(current, tool, input, run, signal));
    },
    merge(changes, label) {
      const current = prompt;
      const result = merging.then(async () => {
        const { merge, ownStep } = await import('./merge/apply.ts');
        if (!current) return merge(changes, options.workspace, ownStep(options, labelOf(label)));
        const open = await recorder();
        return counted(() => merge(changes, options.workspace, (paths, write) => open.writing(current, paths, write)));
      });
      merging = result.catch(() => {});
      return result;
    },
    promptEnded,
    takeChangedFiles() {
      const files = [...changedFiles].sort();
      changedFiles.clear();
      return files;
    },
    async close() {
      await closeStep();
      await (await loaded)?.close();
    },
  };
}
