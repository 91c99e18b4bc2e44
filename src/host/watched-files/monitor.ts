import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { isInside, realPath } from '../../lib/files/paths.ts';
import { readStateFile, writeStateFile } from '../../lib/files/state-file.ts';
import { spelledOut } from '../../lib/text/plain-text.ts';
import type { WatchedFileChange } from '../../sdk/index.ts';
import { canWrite, type WriteAccess } from '../config/trust/write-access.ts';
import { ABSENT, contentAt, contentSchema, isRestored, recordChange, type FileContent } from './earlier-contents.ts';
import type { WatchedFilesOptions } from './index.ts';
import { listChanges } from './list-changes.ts';
import { scan } from './scan.ts';
import { newNoteFile, removeNote } from './watch-notes.ts';

const POLL_MS = 1000;

const noteSchema = z.object({
  version: z.literal(1),
  paths: z.array(z.string()),
  contents: z.record(z.string(), contentSchema),
});

type Options = Pick<WatchedFilesOptions, 'workspace' | 'interactive' | 'notify'>;

/** Tells the person when a watched file changes, and keeps its earlier content for them. It changes no file itself. */
export class WatchedFileMonitor {
  readonly #options: Options;
  readonly #paths = new Set<string>();
  readonly #known = new Map<string, { stamp: string | undefined; content: FileContent }>();
  readonly #running: string[] = [];
  readonly #ignored = new Set<string>();
  /** The files that the polling has reported. Someone who keeps saving one hears of it again only at the next call. */
  readonly #polled = new Set<string>();
  readonly #changes: WatchedFileChange[] = [];
  #access: WriteAccess = { writable: [], unwritable: [] };
  #timer: NodeJS.Timeout | undefined;
  /** Where it saves what it knows. One that only finishes a killed session's work saves nothing. */
  #noteFile: string | undefined;
  #isAfterKill = false;

  constructor(options: Options) {
    this.#options = options;
  }

  /** Takes the last look that a killed session could not, from the note that it left. */
  static afterKill(noteFile: string, options: Options): WatchedFileChange[] {
    const { paths = [], contents = {} } = readStateFile(noteFile, noteSchema) ?? {};
    const monitor = new WatchedFileMonitor(options);
    monitor.#isAfterKill = true;
    for (const file of paths) monitor.#paths.add(file);
    for (const [file, content] of Object.entries(contents)) monitor.#known.set(file, { stamp: undefined, content });
    return monitor.takeChanges();
  }

  /** Adds the files and folders that commands can write, as they are now. */
  watch(paths: string[], access: WriteAccess): void {
    this.#access = access;
    const added = [...new Set(paths)].filter((file) => !this.#paths.has(file) && canWrite(access, file));
    if (added.length === 0) return;
    const { stamps, linked } = scan(added);
    const earlier = [...this.#paths];
    for (const [file, stamp] of stamps) {
      const isWatched = earlier.some((other) => isInside(file, other) || isInside(other, file));
      if (!isWatched) this.#known.set(file, { stamp, content: contentAt(file) });
    }
    for (const file of added) this.#paths.add(file);
    this.#follow(linked);
    this.#noteFile ??= newNoteFile(this.#options.workspace);
    this.#saveNote();
    // A job, or what a command left running, can write at any time.
    this.#timer ??= setInterval(() => this.#poll(), POLL_MS).unref();
  }

  async during<T>(name: string, work: () => Promise<T>): Promise<T> {
    this.#check();
    this.#running.push(name);
    try {
      return await work();
    } finally {
      this.#check();
      this.#running.splice(this.#running.indexOf(name), 1);
    }
  }

  /** Runs an edit that the person sees for themselves. */
  async ignoring<T>(files: string[], edit: () => Promise<T>): Promise<T> {
    const watched = files.filter((file) => this.#paths.values().some((other) => isInside(file, other)));
    if (watched.length === 0) return edit();
    this.#check();
    for (const file of watched) this.#ignored.add(file);
    try {
      return await edit();
    } finally {
      this.#check();
      for (const file of watched) this.#ignored.delete(file);
    }
  }

  takeChanges(): WatchedFileChange[] {
    this.#check();
    return this.#changes.splice(0);
  }

  close(): void {
    this.#check();
    clearInterval(this.#timer);
    if (this.#noteFile !== undefined) removeNote(this.#noteFile);
    this.#noteFile = undefined;
  }

  #saveNote(): void {
    if (this.#noteFile === undefined) return;
    const contents = Object.fromEntries([...this.#known].map(([file, { content }]) => [file, content]));
    try {
      writeStateFile(this.#options.workspace.stateDir, this.#noteFile, {
        version: 1,
        paths: [...this.#paths],
        contents,
      });
    } catch {
      // The note matters only after a kill, so the session goes on watching without it.
    }
  }

  /** What lies behind a link is watched from when the link is first seen, so it is never taken for a new file. */
  #follow(linked: string[]): void {
    const { root } = this.#options.workspace;
    const targets = linked.map(realPath).filter((target) => !isInside(root, target));
    this.watch(targets, this.#access);
  }

  #poll(): void {
    for (const { path } of this.#compare()) this.#polled.add(path);
  }

  #check(): void {
    this.#polled.clear();
    this.#compare();
  }

  #compare(): WatchedFileChange[] {
    const { workspace } = this.#options;
    const { stamps, linked } = scan(this.#paths);
    const during = this.#running.at(-1) ?? null;
    const changes: WatchedFileChange[] = [];
    let failure: string | undefined;
    let isNoteStale = false;
    for (const file of new Set([...this.#known.keys(), ...stamps.keys()])) {
      const [known, stamp] = [this.#known.get(file), stamps.get(file)];
      if ((stamp !== undefined && stamp === known?.stamp) || this.#polled.has(file)) continue;
      const [before, content] = [known?.content ?? ABSENT, stamps.has(file) ? contentAt(file) : ABSENT];
      if (stamps.has(file)) this.#known.set(file, { stamp, content });
      else this.#known.delete(file);
      if (isDeepStrictEqual(before, content)) continue;
      isNoteStale = true;
      if (this.#ignored.has(file)) continue;
      try {
        if (isRestored(workspace, file, content)) continue;
        recordChange(workspace, file, before);
      } catch (error) {
        failure = messageOf(error);
      }
      const change = before.type === 'absent' ? 'created' : content.type === 'absent' ? 'deleted' : 'changed';
      changes.push({ path: file, change, during });
    }
    this.#follow(linked);
    if (changes.length > 0) this.#options.notify('warning', this.#notice(changes, failure));
    this.#changes.push(...changes);
    if (isNoteStale) this.#saveNote();
    return changes;
  }

  #notice(changes: WatchedFileChange[], failure: string | undefined): string {
    const { workspace, interactive } = this.#options;
    const during = this.#running.at(-1);
    const [when, doubt] = this.#isAfterKill
      ? [' around or after the time that an earlier session was killed', 'who made the change']
      : during === undefined
        ? ['', "a background process's write from a save of your own"]
        : [` while ${during} ran`, "a command's write from a save of your own"];
    return [
      spelledOut(`${listChanges(changes, workspace)}${when}.`),
      'Other programs run such files by themselves, or your rules protect them.',
      `claw cannot tell ${doubt}.`,
      failure === undefined
        ? `To see the change and take it back, run ${interactive ? '/revert' : '"claw revert"'}.`
        : `The earlier content could not be kept: ${failure}`,
    ].join(' ');
  }
}
