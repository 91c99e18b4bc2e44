import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { isAbsent, namesIn, textOrEmpty } from '../../lib/files/disk.ts';
import { currentBranch } from '../../lib/files/git-dirs.ts';
import { OWNER } from '../../lib/files/owner.ts';
import { isInside, realPath } from '../../lib/files/paths.ts';
import { rebasePaths } from '../../lib/files/rebase.ts';
import { readSealed, writeSealed } from '../../lib/files/sealed-file.ts';
import { randomId } from '../../lib/random-id.ts';
import type { Workspace } from '../../sdk/index.ts';
import type { FileDelta } from '../undo/contract.ts';
import { ABSENT, isSame, snapshot, snapshotOf, type FileSnapshot } from '../undo/storage/snapshot.ts';
import { ignoredPaths } from './base.ts';
import type { BaseContents } from './copy.ts';
import { checkoutsFolder } from './folder.ts';
import { trackedButIgnored, whyFilesMislead } from './git-state.ts';
import { inWorker } from './workers.ts';

const names = z.array(z.string());
const recordSchema = z.object({
  title: z.string(),
  base: z.string(),
  /** What the project had checked out when it was copied. */
  branch: z.string().optional(),
  contents: z.object({ ignored: names, nested: names, linked: names }),
  /** The process whose agent works in it. With none, it is known to hold work that was not merged. */
  owner: z.string().optional(),
  /** A person has been told of it as claw started. */
  isAnnounced: z.boolean().optional(),
});
type CheckoutRecord = z.output<typeof recordSchema>;

export interface CheckoutWork {
  /** To the project's own paths. */
  changes: FileDelta[];
  /** What has changed and is not merged, as paths from the root. */
  passedOver: string[];
  /** Why `changes` must not be taken for its work unseen. */
  doubt?: string;
}

/** An isolated subagent's copy of the project. All that it takes to merge it is on disk, so a kill loses nothing. */
export class Checkout {
  readonly name: string;
  /** The agent's root. It has the project's own name, which some tools go by. */
  readonly folder: string;
  readonly #workspace: Workspace;
  readonly #home: string;
  #record: CheckoutRecord;

  private constructor(workspace: Workspace, name: string, record: CheckoutRecord) {
    this.name = name;
    this.#workspace = workspace;
    this.#home = path.join(checkoutsFolder(workspace), name);
    this.folder = path.join(this.#home, 'files', path.basename(workspace.root));
    this.#record = record;
  }

  /** It is empty until its base is made and `fill` is done. It is called `name` unless that is taken. */
  static create(workspace: Workspace, name: string, title: string, base: string): Checkout {
    const isFree = isAbsent(path.join(checkoutsFolder(workspace), name));
    const branch = currentBranch(workspace.root);
    const record = { title, base, branch, contents: { ignored: [], nested: [], linked: [] }, owner: OWNER };
    const checkout = new Checkout(workspace, isFree ? name : `${name}-${randomId().slice(0, 4)}`, record);
    checkout.update({});
    fs.mkdirSync(path.join(checkout.folder, path.relative(workspace.root, workspace.cwd)), { recursive: true });
    return checkout;
  }

  static all(workspace: Workspace): Checkout[] {
    return namesIn(checkoutsFolder(workspace)).flatMap((name) => {
      const { data } = recordSchema.safeParse(readSealed(path.join(checkoutsFolder(workspace), name, 'record')));
      return data === undefined || name.endsWith('.removed') ? [] : [new Checkout(workspace, name, data)];
    });
  }

  get title(): string {
    return this.#record.title;
  }

  get record(): Readonly<CheckoutRecord> {
    return this.#record;
  }

  /** Where `claw merge` notes what it has brought in. */
  get mergeRecords(): string {
    return path.join(this.#home, 'merges');
  }

  update(fields: Partial<CheckoutRecord>): void {
    this.#record = { ...this.#record, ...fields };
    const file = path.join(this.#home, 'record');
    writeSealed(`${file}.part`, this.#record);
    fs.renameSync(`${file}.part`, file);
  }

  /** Takes it up again, unless the person has merged some of it or removed it meanwhile. */
  claim(): boolean {
    if (isAbsent(this.#manifest) || !isAbsent(this.mergeRecords)) return false;
    this.update({ owner: OWNER, isAnnounced: false });
    return true;
  }

  async fill({ ignored, nested, linked }: BaseContents): Promise<void> {
    const { stateDir, root } = this.#workspace;
    this.update({ contents: { ignored, nested, linked } });
    await inWorker(stateDir, 'checkOut', this.#base, linked, { project: root, checkout: this.folder }, this.#manifest);
  }

  /** Call it before a file tool writes a real path. */
  noteWrite(file: string): void {
    if (isInside(file, this.folder))
      fs.appendFileSync(path.join(this.#home, 'written'), `${path.relative(this.folder, file)}\0`);
  }

  /** All since it was made, committed or not. */
  async work(): Promise<CheckoutWork> {
    if (isAbsent(this.#manifest)) return { changes: [], passedOver: [] };
    const workspace = this.#workspace;
    const { stateDir, root } = workspace;
    const [ignored, tracked = [], doubt] = isAbsent(path.join(this.#base, '.git'))
      ? []
      : await Promise.all([
          ignoredPaths(workspace, this.#base, this.folder),
          trackedButIgnored(workspace, this.folder),
          whyFilesMislead(workspace, this.#base, this.folder),
        ]);
    const isOwn = (name: string): boolean => {
      const folder = path.dirname(path.join(this.folder, name));
      return isInside(folder, this.folder) && realPath(folder) === folder;
    };
    const meant = [...textOrEmpty(path.join(this.#home, 'written')).split('\0'), ...tracked].filter(isOwn);
    const scope = { base: this.#record.contents, ignored, meant };
    const { changed, passedOver } = await inWorker(stateDir, 'compare', this.folder, this.#manifest, scope);
    const changes = changed
      .map(({ name, wasThere, isThere }) => ({
        file: path.join(root, name),
        before: wasThere ? snapshotOf(path.join(this.#base, name)) : ABSENT,
        after: isThere ? this.#asInProject(snapshotOf(path.join(this.folder, name))) : ABSENT,
      }))
      .filter(({ before, after }) => after.kind === 'special' || !isSame(before, after))
      .toSorted((a, b) => a.file.localeCompare(b.file));
    return { changes, passedOver, doubt };
  }

  /** It is gone at once, and the promise waits for its room to be free. Its base goes with its last checkout. */
  async remove(): Promise<void> {
    const removals = [discard(this.#workspace, this.name)];
    const { base } = this.#record;
    if (!Checkout.all(this.#workspace).some(({ record }) => record.base === base))
      removals.push(discard(this.#workspace, base));
    await Promise.all(removals);
  }

  get #base(): string {
    return path.join(checkoutsFolder(this.#workspace), this.#record.base);
  }

  get #manifest(): string {
    return path.join(this.#home, 'manifest');
  }

  #asInProject(found: FileSnapshot): FileSnapshot {
    if (found.kind !== 'link') return found;
    return snapshot(
      'link',
      found.mode,
      Buffer.from(rebasePaths(found.bytes.toString(), this.folder, this.#workspace.root)),
    );
  }
}

/** Renamed first, since half of a checkout would read as files that the agent deleted. */
export async function discard(workspace: Workspace, name: string): Promise<void> {
  const [folder, removed] = [name, `${OWNER}.${randomId()}.removed`].map((each) =>
    path.join(checkoutsFolder(workspace), each),
  ) as [string, string];
  if (isAbsent(folder)) return;
  fs.renameSync(folder, removed);
  await inWorker(workspace.stateDir, 'remove', removed);
}
