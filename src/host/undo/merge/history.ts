// Remembers what was merged out of a checkout. Without a commit to show for it, further work on a merged line would conflict.
import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';
import type { FileDelta } from '../contract.ts';
import { VersionReader } from '../restore/versions.ts';
import { hasSameContent, isSame, type FileSnapshot } from '../storage/snapshot.ts';
import { readStep, StepWriter, takesBack, type FileChange } from '../storage/step.ts';
import { CheckpointStore } from '../storage/store.ts';
import { fileAt, mergeFile } from './file.ts';

export interface Remaining {
  /** The source's changes since the merges that still stand. */
  changes: FileDelta[];
  /** The files that lack some of what was merged. Their content cannot tell a later improvement from a revert. */
  overwritten: string[];
}

export class MergeHistory {
  readonly #folder: string;
  readonly #workspace: Workspace;

  /** `records` is a folder for one source alone. */
  constructor(records: string, workspace: Workspace) {
    this.#folder = path.join(records, path.basename(workspace.projectStateDir));
    this.#workspace = workspace;
  }

  add(merged: (FileDelta & { markedOver?: string })[]): void {
    const writer = new StepWriter(this.#folder, { kind: 'merge', at: Date.now(), conversationId: '', label: '' });
    try {
      for (const { file, before, after, markedOver } of merged) writer.record(file, before, after, { markedOver });
    } finally {
      writer.close();
    }
  }

  /** `inSource` gives the source's path for one of the project's. */
  remaining(changes: FileDelta[], inSource: (file: string) => string): Remaining {
    const step = readStep(this.#folder);
    if (!step) return { changes, overwritten: [] };
    const overwritten: string[] = [];
    const byFile = new Map(changes.map((change) => [change.file, change]));
    const undoneAt = this.#undoTimes(step.changes[0]?.at ?? 0);
    const versions = new VersionReader([step]);
    try {
      for (const [file, merges] of Map.groupBy(step.changes, (change) => change.file)) {
        // Where the source has gone back to how it began, that is a change too.
        const { before, after } = byFile.get(file) ?? unchanged(fileAt(inSource(file)));
        const now = fileAt(file);
        const stands = (merge: FileChange): boolean => {
          const [from, to] = [versions.read(merge.before), versions.read(merge.after)];
          if (!from || !to) return false;
          const again = mergeFile({ before: from, after: to }, now);
          // Its lines have changed since. Unless it was undone first, that is work which builds on it.
          return again ? isSame(again, now) : (undoneAt.get(file) ?? 0) < merge.at;
        };
        const chain = startingFrom(before, merges);
        const standing = chain.slice(0, chain.findLastIndex(stands) + 1);
        const last = standing.at(-1);
        const base = (last && versions.read(last.after)) ?? before;
        byFile.set(file, { file, before: base, after });
        // The person has resolved a marked conflict as they saw fit, unless the file is back as it was.
        const resolved = standing.findLast(({ markedOver }) => markedOver !== undefined && markedOver !== now.hash);
        const work = { before: (resolved && versions.read(resolved.after)) ?? before, after: base };
        const again = mergeFile(work, now);
        if (!again || !isSame(again, now)) overwritten.push(file);
      }
    } finally {
      versions.close();
    }
    return { changes: [...byFile.values()].filter(({ before, after }) => !isSame(before, after)), overwritten };
  }

  #undoTimes(since: number): Map<string, number> {
    const undos = new CheckpointStore(this.#workspace).stepsWrittenSince(since).filter(takesBack).reverse();
    return new Map(undos.flatMap(({ changes }) => changes.map(({ file, at }) => [file, at])));
  }
}

/** After a rebase the source starts from other content, and the merges before it no longer count. */
function startingFrom(base: FileSnapshot, merges: FileChange[]): FileChange[] {
  const chain: FileChange[] = [];
  for (const merge of merges) {
    if ([base, ...chain.map(({ after }) => after)].some((it) => hasSameContent(it, merge.before))) chain.push(merge);
  }
  return chain;
}

function unchanged(found: FileSnapshot): Omit<FileDelta, 'file'> {
  return { before: found, after: found };
}
