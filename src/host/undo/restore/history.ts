// How far a repository's history can go back. A branch that was pushed or has moved on stays, and HEAD stays with it.
import path from 'node:path';
import { shortPath } from '../../../lib/files/paths.ts';
import { checkedOutElsewhere, committedSince, listCommits, pushedSince } from '../git/branches.ts';
import { inertConfig } from '../git/config.ts';
import { stagesTheSame } from '../git/index-file.ts';
import { isHistory, whyNeverRestored, type Repository } from '../git/paths.ts';
import { branchIn, checkoutOf, readHead, readPackedRefs, refTo, textOf } from '../git/refs.ts';
import { foldersAbove, pathsBelow } from '../lstat.ts';
import { ABSENT, isSame, snapshot, type FileSnapshot } from '../storage/snapshot.ts';
import type { FileChange } from '../storage/step.ts';
import { mergeIndex, mergeReflog, type Merge } from './merge.ts';
import type { PlanContext } from './plan.ts';
import { withoutChanges, type Move } from './reverse.ts';
import { registrationMoves } from './worktrees.ts';

export interface HistoryPlan {
  repository: Repository;
  moves: Move[];
  /** What the moves do, and what stays and why, a line each. */
  details: string[];
  notes: string[];
  /** The command with which a change only coincided. */
  during?: string;
  /** False if it would drop what the person may have made. */
  isSuggested: boolean;
  /** When the commands began that moved HEAD, if HEAD does not go back. The files that they checked out go with it. */
  keptCheckouts: Set<number>;
}

const MAX_LISTED_COMMITS = 5;
/** What describes the checkout, such as `MERGE_HEAD`. The first group is what a repository cannot do without. */
const CHECKOUT_FILE = /^(?:(HEAD|index|config|logs\/HEAD)|[A-Z_]+|(?:rebase-\w+|sequencer)(?:\/.*)?)$/;

const isRef = (name: string): boolean => isHistory(name) && /^(HEAD$|refs\/)/.test(name);
const shortRef = (name: string): string =>
  name.replace(/^(ref: )?refs\/(heads\/)?/, '').replace(/^([\da-f]{7})[\da-f]{33,}$/, '$1');

export function mergeFor(name: string): Merge | undefined {
  if (name === 'index') return mergeIndex;
  return name.startsWith('logs/') ? mergeReflog : undefined;
}

export class HistoryPlanner {
  readonly #context: PlanContext;
  readonly #repository: Repository;
  /** By their names in the git folder. */
  readonly #moves = new Map<string, Move>();
  /** The refs that stay, each with the reason. */
  readonly #staying = new Map<string, string>();
  readonly #commits = new Map<string, string[]>();
  readonly #notes: string[] = [];

  constructor(context: PlanContext, repository: Repository) {
    this.#context = context;
    this.#repository = repository;
  }

  /** `planned` are the moves for the checkouts inside this one. */
  async plan(all: FileChange[], planned: Move[]): Promise<HistoryPlan> {
    const isGone = (file: string): boolean =>
      (planned.find((move) => move.file === file)?.to ?? this.#context.read(file)).kind === 'absent';
    const elsewhere = checkedOutElsewhere(this.#repository, isGone);
    // What another worktree did to its own branch meanwhile is not in doubt.
    const changes = all.filter((it) => !it.isUnsure || !elsewhere.has(this.#nameOf(it).replace(/^logs\//, '')));
    const doubts = changes.filter((it) => it.isUnsure && isHistory(this.#nameOf(it)));
    const isSuggested = doubts.every((it) => it.after.kind === 'absent' || !isRef(this.#nameOf(it)));

    this.#reverse(changes);
    await this.#keepRefs(changes, elsewhere);
    const keepsHead = this.#keepsHead(changes);
    if (this.#moves.get('')?.to.kind === 'absent') this.#removeRepository(keepsHead);
    else this.#dropWhatStays(keepsHead);
    await this.#dropUnsafe();
    this.#makeWayForRefs();

    const details = this.#describe();
    const link = this.#moves.get('');
    const moves = [...this.#moves.values(), ...(link ? registrationMoves(link, this.#context) : [])];
    const movedHead = changes.filter((it) => [branchIn(it.checkout ?? ''), 'HEAD'].includes(this.#nameOf(it)));
    return {
      repository: this.#repository,
      moves: details.length > 0 ? moves : [],
      details,
      notes: [...Array.from(this.#staying, ([name, why]) => `${shortRef(name)} (${why})`), ...this.#notes],
      during: doubts.at(-1)?.command?.text,
      isSuggested,
      keptCheckouts: new Set(
        keepsHead || !isSuggested ? movedHead.flatMap(({ command }) => command?.startedAt ?? []) : [],
      ),
    };
  }

  #nameOf({ file }: { file: string }): string {
    return this.#context.git.of(file)?.name ?? '';
  }

  #reverse(changes: FileChange[]): void {
    const { read, versions } = this.#context;
    for (const [file, ofFile] of Map.groupBy(changes, (change) => change.file)) {
      const name = this.#nameOf({ file });
      const from = read(file);
      const { to, isConflict } = withoutChanges(ofFile, from, versions, mergeFor(name));
      if (!isConflict) this.#set(name, { file, from, to });
      else if (isRef(name) && name !== 'refs/stash') this.#staying.set(name, 'it has moved since');
      else if (name === 'index' || name === 'config') this.#notes.push(`git's ${name} (it has changed since)`);
    }
    // The stash is its log, and the ref only names the newest entry.
    const log = this.#moves.get('logs/refs/stash');
    if (!log) return;
    const file = path.join(this.#repository.commonDir, 'refs/stash');
    this.#set('refs/stash', { file, from: read(file), to: refTo(textOf(log.to).split('\n').at(-1)?.split(' ')[1]) });
  }

  #set(name: string, move: Move): void {
    const { from, to } = move;
    const isIdle =
      isSame(from, to) || (name === 'index' && from.kind === to.kind && stagesTheSame(from.bytes, to.bytes));
    if (isIdle) this.#moves.delete(name);
    else this.#moves.set(name, move);
  }

  async #keepRefs(changes: FileChange[], elsewhere: Set<string>): Promise<void> {
    const { since, pushedAt } = this.#context;
    const pushed = pushedSince(this.#repository, since);
    for (const [name, { file, from, to }] of this.#moves) {
      if (!/^refs\/(heads|tags)\//.test(name) || from.kind !== 'file') continue;
      const isOlderThanPush = changes.some((it) => it.file === file && (it.command?.startedAt ?? it.at) <= pushedAt);
      // Git keeps no record of a pushed tag, or of a push to an address.
      const isUnrecorded = name.startsWith('refs/tags/')
        ? isOlderThanPush || pushed.length > 0
        : isOlderThanPush && pushed.length === 0;
      if (elsewhere.has(name)) this.#staying.set(name, 'another worktree is on it');
      else if (name.startsWith('refs/heads/') && (await this.#dropsPushed(name, from, to, pushed)))
        this.#staying.set(name, 'it was pushed');
      else if (isUnrecorded) this.#staying.set(name, 'it may have been pushed');
    }
  }

  /** A commit that a remote has may only have been fetched. It was pushed if a push says so, or if it was made here. */
  async #dropsPushed(name: string, from: FileSnapshot, to: FileSnapshot, pushed: string[]): Promise<boolean> {
    const { workspace, since } = this.#context;
    const [tip, target] = [textOf(from), textOf(to)];
    if (!/^[\da-f]+ [\da-f]*$/.test(`${tip} ${target}`)) return false;
    const others = [`--exclude=${name.slice('refs/heads/'.length)}`, '--branches'];
    const list = async (...more: string[]): Promise<string[] | undefined> =>
      listCommits(workspace, this.#repository, [tip, '--not', ...(target ? [target] : others), ...more]);
    const dropped = await list();
    if (!dropped) return pushed.length > 0;
    this.#commits.set(name, dropped);
    if (dropped.length === 0) return false;
    const made = committedSince(this.#repository, name, since);
    const isNew = (commit: string): boolean => made.some((id) => commit.startsWith(id));
    const [unpushed = [], local = []] = await Promise.all([list(...pushed), list('--remotes')]);
    return unpushed.length < dropped.length || local.filter(isNew).length < dropped.filter(isNew).length;
  }

  #keepsHead(changes: FileChange[]): boolean {
    const heads = [readHead(this.#repository.gitDir), textOf(this.#moves.get('HEAD')?.to ?? ABSENT)];
    const [current] = heads.map(branchIn);
    const last = changes.findLast((it) => isHistory(this.#nameOf(it)));
    const hasMovedOn = last !== undefined && last.checkout !== checkoutOf(this.#repository);
    if (hasMovedOn && current && this.#moves.get(current)?.from.kind === 'file')
      this.#staying.set(current, 'you are on it now');
    const isKept = hasMovedOn || heads.some((head) => this.#staying.has(branchIn(head) ?? 'HEAD'));
    if (isKept && this.#moves.get('HEAD')?.from.kind === 'file') {
      this.#staying.set('HEAD', hasMovedOn ? 'it has moved since' : 'its branch stays');
    }
    return isKept;
  }

  #dropWhatStays(keepsHead: boolean): void {
    for (const [name, { from }] of this.#moves) {
      const ref = name.replace(/^logs\//, '');
      const [isOfCheckout, isNeeded] = CHECKOUT_FILE.exec(name) ?? [];
      const isLost = from.kind === 'absent';
      // What a remote has is not the undo's to change.
      const stays = ref.startsWith('refs/remotes/') ? !isLost : this.#staying.has(ref) && !isLost;
      if (stays || (keepsHead && isOfCheckout && !(isLost && isNeeded))) this.#moves.delete(name);
    }
  }

  /** A repository that the steps made goes whole, or stays whole. */
  #removeRepository(keepsHead: boolean): void {
    const { gitDir } = this.#repository;
    const { read, workspace } = this.#context;
    const files = [gitDir, ...pathsBelow(gitDir, path.join(gitDir, 'objects'))];
    const moves = files.map((file): Move => ({ file, from: read(file), to: ABSENT }));
    const names = [
      ...moves.filter(({ from }) => from.kind !== 'folder').map((it) => this.#nameOf(it)),
      ...readPackedRefs(this.#repository).keys(),
    ];
    const isInUse = (name: string): boolean =>
      whyNeverRestored(name) !== undefined || (isRef(name) && this.#moves.get(name)?.to.kind !== 'absent');
    const stays =
      keepsHead || this.#staying.size > 0 || names.some(isInUse) || moves.some(({ from }) => from.kind === 'special');
    this.#moves.clear();
    if (stays) this.#notes.push(`${shortPath(gitDir, workspace)} (the new repository holds more than was captured)`);
    else for (const move of moves) this.#moves.set(this.#nameOf(move), move);
  }

  async #dropUnsafe(): Promise<void> {
    for (const [name, { to }] of this.#moves) {
      if (to.kind === 'link' || (to.kind !== 'absent' && whyNeverRestored(name))) this.#moves.delete(name);
    }
    const move = this.#moves.get('config');
    if (move?.to.kind !== 'file') return;
    const safe = await inertConfig(this.#context.workspace, move.file, move.to.bytes, move.from.bytes);
    this.#set('config', { ...move, to: safe ? snapshot('file', move.to.mode, safe.bytes) : move.from });
    if (!safe) this.#notes.push("git's config (git could not read its copy)");
    for (const setting of safe?.dropped ?? [])
      this.#notes.push(`git config ${setting} (it can run a program, so set it again yourself)`);
  }

  /** A packed `fix/x` had no folder. It needs one where `fix` goes. */
  #makeWayForRefs(): void {
    const needed = new Set(
      this.#moves.values().flatMap(({ file, to }) => (to.kind === 'file' ? foldersAbove(file) : [])),
    );
    for (const [name, move] of this.#moves) {
      if (move.from.kind === 'file' && move.to.kind === 'absent' && needed.has(move.file))
        this.#moves.set(name, { ...move, to: snapshot('folder', 0o755) });
    }
  }

  #describe(): string[] {
    const folder = this.#moves.get('');
    // In a worktree or a submodule, `.git` is a file.
    const subject = [folder?.from.kind, folder?.to.kind].includes('file')
      ? 'The link to its git folder'
      : 'The repository';
    if (folder?.to.kind === 'absent') return [`${subject} is removed`];
    const lines = [...this.#moves].flatMap(([name, { from, to }]) => {
      if (name === 'index') return 'What is staged goes back';
      if (name === 'config') return 'The config goes back';
      if (name === 'logs/refs/stash') return `The stash goes back to ${textOf(to).match(/^./gm)?.length ?? 0} entries`;
      if (!isRef(name) || name === 'refs/stash' || (from.kind !== 'file' && to.kind !== 'file')) return [];
      const [ref, target] = [shortRef(name), shortRef(textOf(to))];
      const commits = this.#commits.get(name) ?? [];
      return [
        to.kind === 'file'
          ? `${ref} ${from.kind === 'file' ? 'goes back to' : 'comes back at'} ${target}`
          : `${ref} is removed`,
        ...commits.slice(0, MAX_LISTED_COMMITS).map((commit) => `  without ${commit.replace(/^(\w{7})\w+/, '$1')}`),
        ...(commits.length > MAX_LISTED_COMMITS ? [`  and ${commits.length - MAX_LISTED_COMMITS} more commits`] : []),
      ];
    });
    return folder?.from.kind === 'absent' ? [`${subject} is restored`, ...lines] : lines;
  }
}
