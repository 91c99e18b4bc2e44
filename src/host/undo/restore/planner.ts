// Chooses the steps that an undo, a rewind or a review is about.
import { isAbandoned, OWNER } from '../../../sdk/files/owner.ts';
import type { Restoration } from '../../../sdk/index.ts';
import { isInside } from '../../../sdk/paths.ts';
import { recoverKilledRuns } from '../capture/recovery.ts';
import type { CheckpointOptions } from '../contract.ts';
import { GitPaths, isHistory } from '../git/paths.ts';
import type { Change, Step, StepHeader } from '../storage/step.ts';
import { Store } from '../storage/store.ts';
import { diskReader } from './disk.ts';
import type { Direction } from './hunks.ts';
import { withoutOthersWork } from './other-sessions.ts';
import { itemPathOf, planRemainder, planReversal, type Plan, type PlanContext } from './plan.ts';
import { renamesBack } from './renames.ts';
import { toRestoration } from './restoration.ts';
import { VersionReader } from './versions.ts';

const MAX_LABEL = 60;
const STEP_NAMES = { prompt: 'the prompt', undo: 'the last undo of', rewind: 'the rewind to' };
const PRUNED = 'The oldest changes, whose checkpoints have been removed';

export class Planner {
  readonly #options: CheckpointOptions;
  readonly #store: Store;
  readonly #git: GitPaths;
  readonly #conversationId: string;

  private constructor(options: CheckpointOptions) {
    this.#options = options;
    this.#store = new Store(options.workspace);
    this.#git = new GitPaths(options.workspace.root);
    this.#conversationId = options.conversationId();
  }

  static async open(options: CheckpointOptions): Promise<Planner> {
    const planner = new Planner(options);
    await recoverKilledRuns(options, planner.#store);
    return planner;
  }

  async undo(count: number, paths: string[] = []): Promise<Restoration | undefined> {
    const [newest] = this.#store.newestSteps();
    if (newest?.progress?.state === 'applying') return this.#finish(newest);
    const within = (step: Step): Step => (paths.length === 0 ? step : this.#within(step, paths));
    const steps = this.#lastSteps(count, within);
    const [oldest] = steps;
    if (!oldest) return undefined;
    const subject = steps.length > 1 ? `${steps.length} steps, starting with ${describe(oldest)}` : describe(oldest);
    const plan = await this.#plan(steps);
    for (const item of plan.items) item.isSuggested ||= paths.includes(item.file);
    // The new step belongs with the one that it takes back, wherever the undo was run.
    const { conversationId, label } = oldest;
    const position = steps.find((step) => this.#isOwn(step) && step.position !== undefined)?.position;
    return { ...this.#restoration(plan, steps, subject, 'undo', { kind: 'undo', conversationId, label }), position };
  }

  async rewind(promptIds: string[], first: { text: string; at: number }): Promise<Restoration> {
    const steps = this.#stepsSince(promptIds, first.at);
    const plan = await this.#plan(steps);
    if (promptIds.length > 0 && this.#store.prunedUntil() >= first.at) plan.notes.push(PRUNED);
    const header = { kind: 'rewind', conversationId: this.#conversationId, label: first.text.slice(0, 200) } as const;
    return this.#restoration(plan, steps, `everything since ${quoted(first.text)}`, 'undo', header);
  }

  async review(prompts?: { id: string; at: number }[]): Promise<Restoration | undefined> {
    const since = prompts?.[0]?.at;
    const steps =
      since === undefined ? this.#lastPromptAndItsUndos() : this.#stepsSince(prompts?.map(({ id }) => id) ?? [], since);
    const [oldest] = steps;
    if (!oldest) return undefined;
    const plan = await this.#plan(steps);
    if (this.#store.prunedUntil() >= (since ?? Infinity)) plan.notes.push(PRUNED);
    const { conversationId, label } = oldest;
    const subject = since === undefined ? describe(oldest) : 'this conversation';
    return this.#restoration(plan, steps, subject, 'made', { kind: 'undo', conversationId, label });
  }

  countChangedFiles(): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { promptId, changes, renames } of this.#store.newestSteps()) {
      const isFile = ({ file, before, after }: Change): boolean =>
        !this.#git.of(file) && before.kind !== 'folder' && after.kind !== 'folder';
      if (promptId !== undefined)
        counts.set(promptId, new Set(changes.filter(isFile).map(({ file }) => file)).size + renames.length);
    }
    return counts;
  }

  #isOwn({ conversationId }: Step): boolean {
    return conversationId === this.#conversationId;
  }

  /** What was not captured counts too. Otherwise an undo would pass over such a prompt, and take back an earlier one. */
  #isChanging({ changes, renames, missed, position, pushedAt }: Step): boolean {
    const matters = ({ file, checkout, after }: Change): boolean => {
      const name = checkout === undefined ? undefined : this.#git.of(file)?.name;
      return name === undefined || isHistory(name) || (name === '' && after.kind === 'absent');
    };
    return changes.some(matters) || renames.length + missed.size > 0 || (position ?? pushedAt) !== undefined;
  }

  /** This conversation's, or the project's if it has none. Oldest first. */
  #lastSteps(count: number, narrow: (step: Step) => Step | undefined): Step[] {
    const among = (steps: IteratorObject<Step>): Step[] =>
      steps
        .flatMap((step) => [narrow(step) ?? []].flat())
        .filter((step) => this.#isChanging(step))
        .take(count)
        .toArray()
        .reverse();
    const hasOwn = this.#store.newestSteps().some((step) => this.#isOwn(step) && this.#isChanging(step));
    return among(this.#store.newestSteps().filter((step) => !hasOwn || this.#isOwn(step)));
  }

  /** A fork shares its earlier prompts with another conversation. */
  #stepsSince(promptIds: string[], at: number): Step[] {
    const isWanted = (step: Step): boolean =>
      promptIds.includes(step.promptId ?? '') || (this.#isOwn(step) && step.at > at);
    return promptIds.length === 0 ? [] : this.#store.newestSteps().filter(isWanted).toArray().reverse();
  }

  /** What has since been taken back of a prompt is no longer among its changes. */
  #lastPromptAndItsUndos(): Step[] {
    const [prompt] = this.#lastSteps(1, (step) => (step.kind === 'prompt' ? step : undefined));
    if (!prompt) return [];
    const files = new Set([...prompt.changes.map(({ file }) => file), ...prompt.renames.map(({ from }) => from)]);
    const undos = this.#store
      .stepsWrittenSince(prompt.at)
      .filter(({ kind, at }) => kind !== 'prompt' && at > prompt.at);
    const narrowed = undos.reverse().map((step) => ({
      ...step,
      changes: step.changes.filter(({ file }) => files.has(file)),
      renames: step.renames.filter(({ from, to }) => files.has(from) || files.has(to)),
    }));
    return [prompt, ...narrowed];
  }

  /** A step as far as it concerns some paths, and the folders above them. */
  #within(step: Step, paths: string[]): Step {
    const isAt = (file: string): boolean => paths.some((named) => isInside(file, named));
    const place = { git: this.#git, workspace: this.#options.workspace };
    const isChosen = ({ file, checkout }: Change): boolean => {
      const gitDir = checkout === undefined ? undefined : this.#git.of(file)?.gitDir;
      return isAt(gitDir === undefined ? file : itemPathOf(place, gitDir));
    };
    const isAbove = ({ file }: Change): boolean => paths.some((named) => isInside(named, file));
    return {
      ...step,
      position: undefined,
      pushedAt: step.changes.some(isChosen) ? step.pushedAt : undefined,
      changes: step.changes.some(isChosen)
        ? step.changes.filter((it) => isChosen(it) || (isAbove(it) && it.checkout === undefined))
        : [],
      renames: step.renames.filter(({ from, to }) => isAt(from) || isAt(to)),
      missed: new Map([...step.missed].filter(([file]) => isAt(file))),
    };
  }

  async #plan(steps: Step[]): Promise<Plan> {
    const changes = steps.flatMap((step) => step.changes);
    const folders = new Set(steps.map(({ folder }) => folder));
    const since = steps[0]?.at ?? Date.now();
    const later = changes.some(({ isUnsure }) => isUnsure) ? this.#store.stepsWrittenSince(since) : [];
    const others = later.filter(({ folder }) => !folders.has(folder));
    const plan = await this.#withContext([...steps, ...others], since, (context) =>
      planReversal(context, withoutOthersWork(changes, others), renamesBack(steps.flatMap(({ renames }) => renames))),
    );
    plan.missed = [...new Map([...steps.flatMap((step) => [...step.missed]), ...plan.missed])];
    if (steps.some(({ pushedAt }) => pushedAt !== undefined)) plan.notes.push('What was pushed');
    return plan;
  }

  async #finish(step: Step): Promise<Restoration> {
    const { owner, since = step.at } = step.progress ?? {};
    if (owner !== undefined && owner !== OWNER && !isAbandoned(owner)) {
      throw new Error(
        `Another claw (process ${Number.parseInt(owner, 10)}) is in the middle of an undo. Let it end first.`,
      );
    }
    const plan = await this.#withContext([step], since, (context) =>
      planRemainder(context, step.changes, step.renames),
    );
    const subject = `the rest of ${step.kind === 'rewind' ? 'the rewind to' : 'the undo of'} ${quoted(step.label)}`;
    const application = { workspace: this.#options.workspace, store: this.#store, git: this.#git, since };
    return toRestoration(plan, subject, 'undo', { ...application, step: { unfinished: step } });
  }

  async #withContext(steps: Step[], since: number, use: (context: PlanContext) => Promise<Plan>): Promise<Plan> {
    const versions = new VersionReader(steps);
    const pushedAt = Math.max(0, ...steps.map((step) => step.pushedAt ?? 0));
    const context = {
      workspace: this.#options.workspace,
      git: this.#git,
      read: diskReader(this.#git),
      versions,
      since,
      pushedAt,
    };
    return use(context).finally(() => versions.close());
  }

  #restoration(
    plan: Plan,
    steps: Step[],
    subject: string,
    direction: Direction,
    header: Omit<StepHeader, 'at'>,
  ): Restoration {
    const application = {
      workspace: this.#options.workspace,
      store: this.#store,
      git: this.#git,
      since: steps[0]?.at ?? Date.now(),
    };
    return toRestoration(plan, subject, direction, { ...application, step: { header } });
  }
}

function describe({ kind, label }: StepHeader): string {
  return `${STEP_NAMES[kind]} ${quoted(label)}`;
}

function quoted(text: string): string {
  const line = text.trim().replaceAll(/\s+/g, ' ');
  return `"${line.length > MAX_LABEL ? `${line.slice(0, MAX_LABEL)}…` : line}"`.toWellFormed();
}
