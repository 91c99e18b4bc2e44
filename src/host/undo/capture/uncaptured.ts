// What the mirror does not hold: what a command is about to destroy of it, and what commands changed there.
import path from 'node:path';
import { entriesIn } from '../../../lib/files/disk.ts';
import { isInside, statOf } from '../../../lib/files/paths.ts';
import { lagOf } from '../lstat.ts';
import type { StepWriter } from '../storage/step.ts';
import type { TrackedCommand } from './command.ts';
import type { Mirror } from './mirror.ts';
import { leftOutAbove } from './pins.ts';
import { CaptureRules, HOME_FOLDER, ON_ANOTHER_DISK, REBUILDABLE } from './rules.ts';
import type { ShellTarget } from './shell-effects.ts';

export interface Loss {
  file: string;
  reason: string;
}

const MAX_SEARCH_MS = 25;

/** `unkept` are the folders of git's objects that have no backup. */
export function lossesAt(mirror: Mirror, targets: ShellTarget[], withoutBackup: Set<string>): Loss[] {
  const rules = new CaptureRules(mirror);
  const isRebuildable = (file: string): boolean =>
    leftOutAbove(mirror, file) === REBUILDABLE && !rules.tracked.has(file);
  const uncopied = [
    ...mirror.skipped.values().map(({ file, kind, skipped = '' }) => ({ file, kind, reason: skipped })),
    ...withoutBackup.values().map((file) => ({ file, kind: 'folder', reason: ON_ANOTHER_DISK })),
  ].filter(({ file, kind, reason }) => kind !== 'special' && reason !== REBUILDABLE && !isRebuildable(file));
  const losses = targets.flatMap(({ path: target, spares }): Loss[] => {
    const isSpared = ({ file, kind }: (typeof uncopied)[number]): boolean =>
      spares !== undefined &&
      (mirror.git.of(file) !== undefined ||
        rules.tracked.has(file) ||
        (spares === 'tracked and ignored' && rules.isIgnored(file, kind === 'folder')));
    const inside = uncopied.filter((it) => isInside(it.file, target) && !isSpared(it));
    const above = mirror.entries.has(target) || !statOf(target) ? undefined : leftOutAbove(mirror, target);
    return above === undefined || above === REBUILDABLE ? inside : [...inside, { file: target, reason: above }];
  });
  return [...new Map(losses.map((loss) => [loss.file, loss])).values()];
}

/** Lists the folders that are left out and that commands changed, as far as their text and a short search show. */
export function noteUncapturedChanges(mirror: Mirror, step: StepWriter, commands: TrackedCommand[]): void {
  const { root } = mirror.workspace;
  const added = mirror.boundary().writable.filter((folder) => !isInside(folder, root));
  const folders = [
    ...added.map((file) => ({ file, reason: 'outside the project' })),
    ...mirror.skipped
      .values()
      .flatMap(({ file, kind, skipped = '' }) => (kind === 'folder' ? [{ file, reason: skipped }] : [])),
  ];
  if (folders.length === 0) return;

  // A write also moves the time of the file's folder.
  const recorded = new Set(step.files().flatMap((file) => [file, path.dirname(file)]));
  const named = commands.flatMap(({ writes }) => writes).filter((file) => !mirror.entries.has(file));
  const isChanged = (file: string): boolean => {
    const time = recorded.has(file) ? 0 : (statOf(file)?.ctimeMs ?? 0);
    return commands.some(({ startedAt, endedAt = Infinity }) => time + lagOf(time) >= startedAt && time < endedAt + 1);
  };
  const end = performance.now() + MAX_SEARCH_MS;
  for (const [index, { file: folder, reason }] of folders.entries()) {
    const deadline = performance.now() + (end - performance.now()) / (folders.length - index);
    const isNamed = named.some((file) => file !== folder && isInside(file, folder) && !recorded.has(file));
    if (reason === HOME_FOLDER || isNamed || pathsIn(folder, deadline).some(isChanged)) step.miss(folder, reason);
  }
}

/** Folders are among them, since a deletion shows only in its folder's time. */
function* pathsIn(top: string, deadline: number): Generator<string> {
  const folders = [top];
  for (const folder of folders) {
    yield folder;
    if (performance.now() > deadline) return;
    for (const entry of entriesIn(folder)) {
      if (performance.now() > deadline) return;
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
      else if (entry.isFile()) yield path.join(folder, entry.name);
    }
  }
}
