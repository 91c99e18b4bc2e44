// The folders that hold a project's checkpoints, and the bounds on their size.
import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, namesIn } from '../../../lib/files/disk.ts';
import { isAbandoned, OWNER } from '../../../lib/files/owner.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { FORMAT, formatsIn, statsOf } from './archive.ts';
import { pruneObjects } from './git-objects.ts';
import { readStep, StepWriter, type UndoStep, type StepHeader } from './step.ts';

const MAX_STEPS = 200;
const MAX_STEP_BYTES = 512 * 2 ** 20;
const MAX_AGE_MS = 30 * 24 * 3600_000;
const MAX_SPARE_MIRRORS = 5;
const SPARE = 'spare';

let mirrorCount = 0;

export class CheckpointStore {
  readonly #folder: string;
  readonly #steps: string;
  readonly #mirrors: string;
  /** Where the links to git's objects are kept. */
  readonly objects: string;

  constructor({ stateDir, projectStateDir }: Workspace) {
    this.#folder = path.join(stateDir, 'checkpoints', path.basename(projectStateDir));
    this.#steps = path.join(this.#folder, 'steps');
    this.#mirrors = path.join(this.#folder, 'mirrors');
    this.objects = path.join(this.#folder, 'objects');
  }

  /** A header leads to the same folder every time, so a step can be finished after a kill. */
  writer(header: StepHeader): StepWriter {
    const name = `${header.at}-${(header.promptId ?? OWNER).replaceAll(/[^\w.-]/g, '_')}`;
    return new StepWriter(path.join(this.#steps, name), header);
  }

  /** A time that sorts after every step there is. */
  nextTime(): number {
    return Math.max(Date.now(), ...this.#stepNames().map((name) => Number.parseInt(name, 10) + 1));
  }

  *newestSteps(): Generator<UndoStep> {
    for (const name of this.#stepNames()) {
      const step = readStep(path.join(this.#steps, name));
      if (step) yield step;
    }
  }

  /** The steps that were written to at or after a time. */
  stepsWrittenSince(time: number): UndoStep[] {
    const folders = this.#stepNames().map((name) => path.join(this.#steps, name));
    return folders.filter((folder) => statsOf(folder).writtenAt >= time).flatMap((folder) => readStep(folder) ?? []);
  }

  /** The time of the newest step that was removed to make room. */
  prunedUntil(): number {
    return Number(ifPresent(() => fs.readFileSync(path.join(this.#folder, 'pruned'), 'utf8')) ?? 0);
  }

  /** Removes the oldest steps past the limits. The newest always stays. */
  prune(): void {
    let bytes = 0;
    const excess = this.#stepNames().filter((name, index) => {
      bytes += statsOf(path.join(this.#steps, name)).bytes;
      const isOld = Date.now() - Number.parseInt(name, 10) > MAX_AGE_MS;
      return index > 0 && (index >= MAX_STEPS || bytes > MAX_STEP_BYTES || isOld);
    });
    if (excess[0])
      fs.writeFileSync(path.join(this.#folder, 'pruned'), `${Number.parseInt(excess[0], 10)}`, { mode: 0o600 });
    for (const name of excess) remove(path.join(this.#steps, name));
    pruneObjects(this.objects, Number.parseInt(this.#stepNames().at(-1) ?? `${Date.now()}`, 10));
  }

  /** Takes over the mirrors of processes that were killed. */
  claimAbandonedMirrors(): string[] {
    return namesIn(this.#mirrors)
      .filter(isAbandoned)
      .flatMap((name) => this.#claim(name) ?? []);
  }

  /** A folder for this session alone: the mirror that an earlier one left, or else a new one. */
  claimMirror(): string {
    const spare = this.#claim(SPARE);
    if (spare === undefined) this.#pruneOtherProjects();
    else if (formatsIn(spare).every((format) => format === FORMAT)) return spare;
    else remove(spare);
    return this.#newMirrorFolder();
  }

  /** Leaves a mirror for the next session, unless there is one already. */
  releaseMirror(folder: string): void {
    try {
      fs.renameSync(folder, path.join(this.#mirrors, SPARE));
    } catch {
      remove(folder);
    }
  }

  #stepNames(): string[] {
    return namesIn(this.#steps)
      .filter((name) => /^\d/.test(name))
      .sort()
      .reverse();
  }

  #newMirrorFolder(): string {
    return path.join(this.#mirrors, `${OWNER}.${mirrorCount++}`);
  }

  /** Only one of several processes succeeds in the rename. */
  #claim(name: string): string | undefined {
    const folder = this.#newMirrorFolder();
    return ifPresent(() => {
      fs.renameSync(path.join(this.#mirrors, name), folder);
      return folder;
    });
  }

  #pruneOtherProjects(): void {
    const parent = path.dirname(this.#folder);
    const changedAt = (folder: string): number => ifPresent(() => fs.statSync(folder))?.mtimeMs ?? 0;
    const projects = namesIn(parent)
      .map((name) => path.join(parent, name))
      .filter((folder) => folder !== this.#folder)
      .map((folder) => ({
        folder,
        usedAt: Math.max(...['.', 'steps', 'mirrors'].map((name) => changedAt(path.join(folder, name)))),
      }))
      .sort((a, b) => b.usedAt - a.usedAt);
    for (const [index, { folder, usedAt }] of projects.entries()) {
      const spare = path.join(folder, 'mirrors', SPARE);
      if (Date.now() - usedAt > MAX_AGE_MS) remove(folder);
      // Only emptied, since removing the folder would make the project look newly used.
      else if (index >= MAX_SPARE_MIRRORS - 1) for (const name of namesIn(spare)) remove(path.join(spare, name));
    }
  }
}

export function remove(folder: string): void {
  fs.rmSync(folder, { recursive: true, force: true });
}
