// Plans an undo, a rewind or a review.
import { isAbandoned, OWNER } from '../../../lib/files/owner.ts';
import type { PastPrompt, Restoration, Workspace } from '../../../sdk/index.ts';
import { recoverKilledRuns } from '../capture/recovery.ts';
import type { CheckpointOptions } from '../contract.ts';
import { GitPaths } from '../git/paths.ts';
import type { FileChange, UndoStep, StepHeader } from '../storage/step.ts';
import { CheckpointStore } from '../storage/store.ts';
import { diskReader, neverAppliedTest } from './disk.ts';
import { withoutOthersWork } from './other-sessions.ts';
import { planRemainder, planReversal, type Plan, type PlanContext } from './plan.ts';
import { renamesBack } from './renames.ts';
import { toRestoration } from './restoration.ts';
import { StepSelector } from './step-selector.ts';
import { VersionReader } from './versions.ts';

const MAX_LABEL = 60;
const STEP_NAMES = { prompt: 'the prompt', merge: 'the merge of', undo: 'the last undo of', rewind: 'the rewind to' };
const PRUNED = 'The oldest changes, whose checkpoints have been removed';

export class UndoPlanner {
  readonly #project: { workspace: Workspace; store: CheckpointStore; git: GitPaths };
  readonly #steps: StepSelector;
  readonly #conversationId: string;

  private constructor({ workspace, conversationId }: CheckpointOptions, store: CheckpointStore) {
    this.#project = { workspace, store, git: new GitPaths(workspace.root) };
    this.#conversationId = conversationId();
    this.#steps = new StepSelector(store, this.#project.git, this.#conversationId);
  }

  static async open(options: CheckpointOptions): Promise<UndoPlanner> {
    const store = new CheckpointStore(options.workspace);
    await recoverKilledRuns(options, store);
    return new UndoPlanner(options, store);
  }

  async undo(count: number, paths: string[] = []): Promise<Restoration | undefined> {
    const [newest] = this.#project.store.newestSteps();
    if (newest?.progress?.state === 'applying') return this.#finish(newest);
    const steps = this.#steps.last(count, paths);
    const [oldest] = steps;
    if (!oldest) return undefined;
    const subject = steps.length > 1 ? `${steps.length} steps, starting with ${describe(oldest)}` : describe(oldest);
    const plan = await this.#plan(steps, { named: paths });
    for (const item of plan.items) item.isSuggested ||= paths.includes(item.file);
    const position = steps.find((step) => this.#steps.isOwn(step) && step.position !== undefined)?.position;
    return { ...this.#restoration(plan, steps, subject, undoOf(oldest)), position };
  }

  async rewind(promptIds: string[], first: { text: string; at: number }): Promise<Restoration> {
    const steps = this.#steps.since(promptIds, first.at);
    const plan = await this.#plan(steps, { wantedSince: promptIds.length > 0 ? first.at : undefined });
    const header = { kind: 'rewind', conversationId: this.#conversationId, label: first.text.slice(0, 200) } as const;
    return this.#restoration(plan, steps, `everything since ${quoted(first.text)}`, header);
  }

  async review(prompts?: PastPrompt[]): Promise<Restoration | undefined> {
    const [ids, since] = [prompts?.map(({ id }) => id), prompts?.[0]?.at];
    const steps = ids ? this.#steps.since(ids, since ?? 0) : this.#steps.lastPromptAndItsUndos();
    const [oldest] = steps;
    if (!oldest) return undefined;
    const header = ids ? { ...undoOf(oldest), conversationId: this.#conversationId } : undoOf(oldest);
    return this.#restoration(
      await this.#plan(steps, { wantedSince: since }),
      steps,
      ids ? 'this conversation' : describe(oldest),
      header,
    );
  }

  countChangedFiles(): Map<string, number> {
    const { store, git } = this.#project;
    const isFile = ({ file, before, after }: FileChange): boolean =>
      !git.of(file) && before.kind !== 'folder' && after.kind !== 'folder';
    const counts = new Map<string, number>();
    for (const { promptId, changes, renames } of store.newestSteps()) {
      const files = new Set(changes.filter(isFile).map(({ file }) => file));
      if (promptId !== undefined) counts.set(promptId, (counts.get(promptId) ?? 0) + files.size + renames.length);
    }
    return counts;
  }

  /** `wantedSince` is how far back the steps are meant to reach, and `named` are the paths that the person gave. */
  async #plan(
    steps: UndoStep[],
    { wantedSince = Infinity, named = [] }: { wantedSince?: number; named?: string[] },
  ): Promise<Plan> {
    const { store, git } = this.#project;
    const wasNeverApplied = neverAppliedTest(git);
    const changes = steps.flatMap((step) =>
      step.progress?.state === 'applying' ? step.changes.filter((it) => !wasNeverApplied(it)) : step.changes,
    );
    const folders = new Set(steps.map(({ folder }) => folder));
    const since = startOf(steps);
    const later = changes.some(({ isUnsure }) => isUnsure) ? store.stepsWrittenSince(since) : [];
    const others = later.filter(({ folder }) => !folders.has(folder));
    const plan = await this.#withContext([...steps, ...others], since, (context) =>
      planReversal(
        context,
        withoutOthersWork(changes, others),
        renamesBack(steps.flatMap(({ renames }) => renames)),
        named,
      ),
    );
    // The reason that a step gives is the more exact one.
    plan.missed = [...new Map([...plan.missed, ...steps.flatMap((step) => [...step.missed])])];
    if (steps.some(({ pushedAt }) => pushedAt !== undefined)) plan.notes.push('What was pushed');
    if (store.prunedUntil() >= wantedSince) plan.notes.push(PRUNED);
    return plan;
  }

  async #finish(step: UndoStep): Promise<Restoration> {
    const { owner, since = step.at } = step.progress ?? {};
    if (owner !== undefined && owner !== OWNER && !isAbandoned(owner)) {
      const pid = Number.parseInt(owner, 10);
      throw new Error(`Another claw (process ${pid}) is in the middle of an undo. Let it end first.`);
    }
    const plan = await this.#withContext([step], since, (it) => planRemainder(it, step.changes, step.renames));
    const subject = `the rest of ${step.kind === 'rewind' ? 'the rewind to' : 'the undo of'} ${quoted(step.label)}`;
    return toRestoration(plan, subject, { ...this.#project, since, step: { unfinished: step } });
  }

  async #withContext(steps: UndoStep[], since: number, use: (context: PlanContext) => Promise<Plan>): Promise<Plan> {
    const { workspace, git } = this.#project;
    const versions = new VersionReader(steps);
    const pushedAt = Math.max(0, ...steps.map((step) => step.pushedAt ?? 0));
    return use({ workspace, git, read: diskReader(git), versions, since, pushedAt }).finally(() => versions.close());
  }

  #restoration(plan: Plan, steps: UndoStep[], subject: string, header: Omit<StepHeader, 'at'>): Restoration {
    return toRestoration(plan, subject, { ...this.#project, since: startOf(steps), step: { header } });
  }
}

function startOf([oldest]: UndoStep[]): number {
  return oldest?.at ?? Date.now();
}

/** The new step belongs with the one that it takes back, wherever the undo was run. */
function undoOf({ conversationId, label }: UndoStep): Omit<StepHeader, 'at'> {
  return { kind: 'undo', conversationId, label };
}

function describe({ kind, label }: StepHeader): string {
  return `${STEP_NAMES[kind]} ${quoted(label)}`;
}

function quoted(text: string): string {
  const line = text.trim().replaceAll(/\s+/g, ' ');
  return `"${line.length > MAX_LABEL ? `${line.slice(0, MAX_LABEL)}…` : line}"`.toWellFormed();
}
