// Puts the differences that a scan found into the step, each under the command that ran when it came about.
import path from 'node:path';
import { lazy } from '../../../lib/async/lazy.ts';
import type { YieldFn } from '../../../lib/async/yield.ts';
import { stagesTheSame } from '../git/index-file.ts';
import type { GitPath } from '../git/paths.ts';
import { checkoutOf, parsePackedRefs, refSnapshot } from '../git/refs.ts';
import { foldersAbove, lagOf, lstatOf } from '../lstat.ts';
import { ABSENT, type FileSnapshot } from '../storage/snapshot.ts';
import type { StepOrigin, StepWriter } from '../storage/step.ts';
import { CheckedOutFiles } from './checked-out.ts';
import type { TrackedCommand } from './command.ts';
import { absentEntry, type Mirror } from './mirror.ts';
import { identityOf, type Difference } from './scan.ts';

interface Cause {
  command: TrackedCommand;
  isNamed: boolean;
  isIncidental: boolean;
}

export class Attribution {
  readonly #mirror: Mirror;
  readonly #step: StepWriter;
  readonly #commands: TrackedCommand[];
  readonly #namers: Map<string, TrackedCommand>;

  /** `commands` are those that have run at any time since the scan before. */
  constructor(mirror: Mirror, step: StepWriter, commands: TrackedCommand[]) {
    this.#mirror = mirror;
    this.#step = step;
    this.#commands = commands;
    this.#namers = new Map(commands.flatMap((command) => command.writes.map((file) => [file, command])));
  }

  async record(differences: Difference[], yieldFn: YieldFn): Promise<void> {
    const left = this.#recordRenames(differences);
    const copied = new Set(left.filter(({ before }) => before.place).map(({ before }) => before.inode));
    const checkedOut = lazy(() => new CheckedOutFiles(this.#mirror, left));
    const byRepository = Map.groupBy(left, ({ after }) => this.#mirror.git.of(after.file)?.gitDir);
    for (const [gitDir, found] of byRepository) {
      const refs = gitDir === undefined ? undefined : this.#refsIn(found);
      for (const difference of refs?.differences ?? found) {
        this.#recordOne(difference, copied, refs, checkedOut);
        await yieldFn();
      }
    }
  }

  #recordOne(
    { before, after }: Difference,
    copied: Set<number>,
    refs: RefChanges | undefined,
    checkedOut: () => CheckedOutFiles,
  ): void {
    const { file, changedAt, bornAt } = after;
    const git = this.#mirror.git.of(file);
    const cause = this.#causeOf(after, git);
    if (!cause) return;
    const { text, startedAt, endedAt = Infinity, isBackground, runsGit } = cause.command;
    const origin: StepOrigin = { command: { text, startedAt, isBackground }, checkout: refs?.checkout };
    const unsure: StepOrigin = { ...origin, isUnsure: true, isIncidental: cause.isIncidental || undefined };
    // A time in the future is that of a file server's clock, and tells nothing.
    const isLate = after.kind !== 'folder' && changedAt > endedAt + 1 && changedAt <= Date.now() + 1;
    let [from, to] = [this.#mirror.snapshotOf(before), this.#mirror.snapshotOf(after)];
    if (!from) return this.#step.miss(file, before.skipped ?? 'its copy is damaged');
    if (!to || (isLate && !git)) {
      const reason = to ? `changed after \`${text}\` had ended` : (after.skipped ?? 'its copy is damaged');
      // An undo leaves what is there now. Once that is out of the way, it brings the old content back.
      if (from.kind !== 'file' || (to && !cause.isNamed)) return this.#step.miss(file, reason);
      this.#step.miss(file, `${reason}. Once it is moved away, undoing this path brings back what it held`);
      return this.#step.record(file, from, ABSENT, unsure);
    }
    // To remove such a file would be to remove the only one that the person knows of.
    const isOld = bornAt > 0 && bornAt + lagOf(bornAt) < this.#step.header.at;
    if (
      before.kind === 'absent' &&
      after.kind === 'file' &&
      isOld &&
      !copied.has(after.inode) &&
      !git &&
      !hasOtherName(file)
    ) {
      return this.#step.miss(file, 'moved here from a place that is not captured');
    }
    if (git?.name === 'index' && from.kind === to.kind && stagesTheSame(from.bytes, to.bytes)) return;
    if (git?.name.startsWith('refs/') && refs) [from, to] = refs.resolve(git.name, from, to);
    if (cause.isNamed && !isLate && !isBackground) return this.#step.record(file, from, to, origin);
    const isCheckedOut = runsGit && !isBackground && !git && checkedOut().has(after, from, to);
    this.#step.record(file, from, to, isCheckedOut ? { ...unsure, isCheckedOut } : unsure);
  }

  #causeOf({ file, kind }: Difference['after'], git: GitPath | undefined): Cause | undefined {
    const foreground = this.#commands.filter(({ isBackground }) => !isBackground);
    const paths = this.#namers.size > 0 ? [...foldersAbove(file), file] : [];
    const namer =
      this.#namers.get(paths.findLast((other) => this.#namers.has(other)) ?? '') ??
      (git && foreground.findLast(({ runsGit }) => runsGit));
    if (namer) return { command: namer, isNamed: true, isIncidental: false };
    // To bring back what went during a test run overwrites nothing, and git's history has checks of its own.
    const writer = foreground.findLast(({ onlyTests }) => !onlyTests || kind === 'absent' || git);
    const command = writer ?? (git ? undefined : this.#commands.at(-1));
    return command && { command, isNamed: false, isIncidental: writer === undefined };
  }

  /** Pairs each uncaptured thing that went with the new path that it has, and returns the other differences. */
  #recordRenames(differences: Difference[]): Difference[] {
    const gone = differences.filter(({ before, after }) => before.skipped !== undefined && after.kind === 'absent');
    const byIdentity = new Map(gone.map((went) => [identityOf(went.before), went]));
    const left = new Set(differences);
    for (const came of gone.length > 0 ? differences : []) {
      const { before, after } = came;
      const went = after.bornAt > 0 && before.kind === 'absent' ? byIdentity.get(identityOf(after)) : undefined;
      if (!went || this.#causeOf(after, undefined)?.isIncidental !== false) continue;
      this.#step.rename({ from: went.before.file, to: after.file, inode: after.inode });
      left.delete(went);
      left.delete(came);
    }
    return [...left];
  }

  /** Turns a change of `packed-refs` into changes of the refs in it. */
  #refsIn(found: Difference[]): RefChanges | undefined {
    const { entries, git } = this.#mirror;
    const repository = git.of(found[0]?.after.file ?? '');
    if (!repository) return undefined;
    const byFile = new Map(found.map((difference) => [difference.after.file, difference]));
    const differenceAt = (name: string): Difference => {
      const file = path.join(repository.commonDir, name);
      const entry = entries.get(file) ?? absentEntry(file);
      return byFile.get(file) ?? { before: entry, after: entry };
    };
    const packed = differenceAt('packed-refs');
    const [old, now] = [packed.before, packed.after].map((entry) =>
      parsePackedRefs((this.#mirror.snapshotOf(entry) ?? ABSENT).bytes),
    );
    for (const name of new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])) {
      if (old?.get(name) !== now?.get(name)) byFile.set(path.join(repository.commonDir, name), differenceAt(name));
    }
    byFile.delete(packed.after.file);
    return {
      differences: [...byFile.values()],
      checkout: checkoutOf(repository),
      resolve: (name, from, to) => [refSnapshot(from, old?.get(name)), refSnapshot(to, now?.get(name))],
    };
  }
}

function hasOtherName(file: string): boolean {
  const stats = lstatOf(file);
  return typeof stats === 'object' && stats.nlink > 1;
}

interface RefChanges {
  differences: Difference[];
  checkout: string;
  /** A ref's values, given what its own file held. */
  resolve(name: string, from: FileSnapshot, to: FileSnapshot): [FileSnapshot, FileSnapshot];
}
