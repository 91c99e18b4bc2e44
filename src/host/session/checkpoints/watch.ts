// Finds out what commands change, by scanning the workspace between them as often as its size allows.
import path from 'node:path';
import type { Period } from './command-times.ts';
import type { CheckpointOptions } from './contract.ts';
import { HEARTBEAT_MS, recoverKilledRuns } from './killed-runs.ts';
import { lookAt } from './look.ts';
import { Mirror, type Entry } from './mirror.ts';
import { noteChangesOutOfSight } from './out-of-sight.ts';
import type { Breathe } from './pacing.ts';
import { isCurrent } from './scan.ts';
import type { StepWriter } from './step.ts';
import { remove, type Store } from './store.ts';
import { updateMirror } from './update-mirror.ts';

/** Up to this many paths, a scan is so quick that one runs just before and just after every command. */
const SMALL = 150;
/** In a larger workspace, a command waits for a scan once ten times the cost of one has passed since the last. */
const BLIND_MS_PER_ENTRY = 0.05;

/** Its methods must not overlap. */
export class Watch {
  readonly #options: CheckpointOptions;
  readonly #store: Store;
  #mirror: Mirror | undefined;
  #step: StepWriter | undefined;
  /** The commands since the last scan, and all of this prompt's. */
  #pending: Period[] = [];
  #periods: Period[] = [];
  /** What file tools have written since the last scan. */
  readonly #written = new Set<string>();
  #scannedAt = 0;
  #heartbeat: NodeJS.Timeout | undefined;

  constructor(options: CheckpointOptions, store: Store) {
    this.#options = options;
    this.#store = store;
  }

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  get hasCommands(): boolean {
    return this.#periods.length > 0;
  }

  /** Does ahead of time what the next command would have to wait for. */
  async catchUp(breathe: Breathe): Promise<void> {
    if (this.#scannedAt === 0 || this.hasPending || this.#written.size > 0) await this.#scan(breathe);
  }

  async prepareForCommand(breathe: Breathe): Promise<void> {
    const size = this.#mirror?.entries.size ?? 0;
    const isBlind = size <= SMALL || Date.now() - this.#scannedAt > size * BLIND_MS_PER_ENTRY;
    if (isBlind || !(await this.#adoptWritten(breathe))) await this.#scan(breathe);
  }

  commandStarts(step: StepWriter): Period {
    this.#step = step;
    const period: Period = { start: Date.now(), end: null };
    this.#pending.push(period);
    this.#periods.push(period);
    this.#savePending();
    this.#heartbeat ??= setInterval(() => {
      if (this.#pending.some(({ end }) => end === null)) this.#mirror?.archive.touch();
    }, HEARTBEAT_MS).unref();
    return period;
  }

  async commandEnded(breathe: Breathe): Promise<void> {
    if (this.#mirror && this.#mirror.entries.size <= SMALL) await this.#scan(breathe, true);
  }

  /** Accounts for what commands did to some files, before a file tool covers the traces. */
  async fileToolStarts(files: string[], breathe: Breathe): Promise<void> {
    await this.#adoptWritten(breathe);
    const isUntouched = (file: string): boolean => {
      const entry = this.#entryOf(file);
      return entry !== undefined && isCurrent(entry, lookAt(file));
    };
    if (!files.every(isUntouched)) await this.#scan(breathe);
  }

  fileToolEnded(files: string[], period: Period): void {
    for (const file of files) this.#written.add(file);
    // A deletion is dated by its folder, whose time a write in that folder moves on.
    if (this.hasPending) this.#pending.push(period);
  }

  async finish(breathe: Breathe): Promise<void> {
    // A call that was cancelled may not have returned yet.
    for (const period of this.#pending) period.end ??= Date.now();
    if (this.hasPending) await this.#scan(breathe);
    if (this.#mirror && this.#step) noteChangesOutOfSight(this.#mirror, { step: this.#step, periods: this.#periods });
    if (this.#mirror?.isWornOut()) this.discard();
    this.#forgetPrompt();
  }

  /** Throws the mirror away. The next scan starts from nothing. */
  discard(): void {
    const mirror = this.#mirror;
    this.#mirror = undefined;
    this.#forgetPrompt();
    mirror?.archive.close();
    if (mirror) remove(mirror.archive.folder);
  }

  close(): void {
    if (this.#mirror?.isWornOut()) this.discard();
    this.#mirror?.archive.close();
    if (this.#mirror) this.#store.releaseMirror(this.#mirror.archive.folder);
    this.#mirror = undefined;
  }

  #forgetPrompt(): void {
    clearInterval(this.#heartbeat);
    this.#heartbeat = undefined;
    this.#step = undefined;
    this.#pending = [];
    this.#periods = [];
    this.#scannedAt = 0;
    this.#written.clear();
  }

  #savePending(): void {
    this.#mirror?.savePending(
      this.#step && this.hasPending ? { step: this.#step.header, periods: this.#pending } : null,
    );
  }

  #entryOf(file: string): Entry | undefined {
    return this.#mirror?.entries.get(path.relative(this.#options.workspace.root, file));
  }

  async #scan(breathe: Breathe, isExact = false): Promise<void> {
    if (!this.#mirror) {
      await recoverKilledRuns(this.#options, this.#store);
      this.#mirror = new Mirror(this.#options, this.#store.claimMirror());
      await this.#mirror.load(breathe);
    }
    const commands =
      this.#step && this.hasPending ? { step: this.#step, periods: [...this.#pending], isExact } : undefined;
    const ended = new Set(this.#pending.filter(({ end }) => end !== null));
    await this.#adoptWritten(breathe);
    await updateMirror(this.#mirror, breathe, { commands });
    this.#scannedAt = Date.now();
    this.#pending = this.#pending.filter((period) => !ended.has(period));
    if (commands) this.#savePending();
  }

  /** Takes in what file tools wrote, as no command's work. It resolves to false if some need a full scan. */
  async #adoptWritten(breathe: Breathe): Promise<boolean> {
    const known = [...this.#written].flatMap((file) => this.#entryOf(file) ?? []);
    const isComplete = known.length === this.#written.size;
    this.#written.clear();
    if (this.#mirror && known.length > 0) await updateMirror(this.#mirror, breathe, { only: known });
    return isComplete;
  }
}
