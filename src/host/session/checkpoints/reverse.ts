// Works out what each file would be without some steps' changes, keeping what anyone else did to it.
import fs from 'node:fs';
import path from 'node:path';
import { Archive } from './archive.ts';
import { obstacleAbove } from './look.ts';
import { merge } from './merge.ts';
import { pacer } from './pacing.ts';
import { possibleRenames, renamesBack } from './renames.ts';
import { ABSENT, hasSameContent, isSame, snapshot, snapshotOf, type Snapshot, type Version } from './snapshot.ts';
import type { Change, Rename, Step } from './step.ts';

export interface Move {
  file: string;
  from: Snapshot;
  to: Snapshot;
}

export interface Reversal {
  /** Each folder comes before what is in it. */
  moves: Move[];
  conflicts: string[];
  renames: Rename[];
  /** What was moved, and cannot be moved back. */
  stranded: Rename[];
}

type Load = (version: Version) => Snapshot | undefined;

/** `steps` are in the order in which they happened. */
export async function reverse(steps: Step[]): Promise<Reversal> {
  const archives = steps.map(({ folder, places }) => ({ archive: new Archive(folder), places }));
  const load: Load = (version) => {
    if (version.kind === 'special') return undefined;
    if (version.kind === 'absent' || version.kind === 'folder') return snapshot(version.kind, version.mode);
    for (const { archive, places } of archives) {
      const place = places.get(version.hash);
      const bytes = place && archive.get(place);
      if (bytes) return { ...version, bytes };
    }
    return undefined;
  };
  const moves = new Map<string, Move>();
  const conflicts: string[] = [];
  const breathe = pacer();
  try {
    const byFile = Map.groupBy(
      steps.flatMap(({ changes }) => changes),
      ({ file }) => file,
    );
    for (const file of [...byFile.keys()].sort()) {
      // Never through a link that has taken a folder's place: it could lead anywhere.
      const obstacle = obstacleAbove(file);
      const from = obstacle === undefined ? snapshotOf(file) : ABSENT;
      const to = withoutAll(joined(byFile.get(file) ?? []), from, load);
      const isBlocked = obstacle !== undefined && moves.get(obstacle)?.to.kind !== 'folder';
      if (!to || (isBlocked && to.kind !== 'absent')) conflicts.push(file);
      else if (!isSame(from, to)) moves.set(file, { file, from, to });
      await breathe();
    }
  } finally {
    for (const { archive } of archives) archive.close();
  }
  const wanted = renamesBack(steps.flatMap(({ renames }) => renames));
  const renames = new Set(possibleRenames(wanted, moves));
  const leaving = new Set(renames.values().map(({ from }) => from));
  const willGo = (file: string): boolean => leaving.has(file) || moves.get(file)?.to.kind === 'absent';
  // A folder stays for as long as anything in it does.
  for (const { file, from, to } of [...moves.values()].reverse()) {
    if (from.kind !== 'folder' || to.kind === 'folder') continue;
    if (fs.readdirSync(file).every((name) => willGo(path.join(file, name)))) continue;
    moves.delete(file);
    if (to.kind !== 'absent') conflicts.push(file);
  }
  const stranded = wanted.filter((rename) => !renames.has(rename));
  return { moves: [...moves.values()], conflicts, renames: [...renames], stranded };
}

/** Changes that follow each other with nobody's edit between them become one. */
function joined(changes: Change[]): Change[] {
  const runs: Change[] = [];
  for (const change of changes) {
    const last = runs.at(-1);
    if (last && isSame(last.after, change.before)) last.after = change.after;
    else runs.push({ ...change });
  }
  return runs;
}

/** Undefined for a conflict. */
function withoutAll(changes: Change[], now: Snapshot, load: Load): Snapshot | undefined {
  return changes.reduceRight<Snapshot | undefined>((state, change) => state && without(change, state, load), now);
}

function without({ before, after }: Change, now: Snapshot, load: Load): Snapshot | undefined {
  if (isSame(before, after)) return now;
  const mode =
    before.kind === now.kind && (before.mode === after.mode || now.mode !== after.mode) ? now.mode : before.mode;
  if (hasSameContent(now, before)) return { ...now, mode };
  const old = load(before);
  if (!old || hasSameContent(now, after)) return old && { ...old, mode };
  const made = load(after);
  if (!made || [old, made, now].some(({ kind, bytes }) => kind !== 'file' || bytes.includes(0))) return undefined;
  const merged = merge(made.bytes, [old.bytes, now.bytes]);
  return merged && snapshot('file', mode, merged);
}
