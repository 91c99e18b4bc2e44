import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { isAbandoned, OWNER } from '../../../lib/files/owner.ts';
import { readStateFile, writeStateFile } from '../../../lib/files/state-file.ts';
import { randomId } from '../../../lib/random-id.ts';
import type { Json } from '../../../sdk/index.ts';
import { baselineFiles, baselineFolder } from '../places.ts';

const ENDED = 'ended-';

const baselineSchema = z.object({
  version: z.literal(1),
  root: z.string(),
  /** Where the session's commands could write, and where not. */
  writable: z.array(z.string()),
  unwritable: z.array(z.string()),
  restrictions: z.array(
    z.object({
      key: z.array(z.string()),
      value: z.json() as z.ZodType<Json>,
      isItem: z.boolean(),
      source: z.string(),
      folder: z.string(),
      inProject: z.boolean(),
    }),
  ),
  /** For each part in force, the digests of the files that it depends on and that a command could write. */
  parts: z.array(
    z.object({
      id: z.string(),
      /** The file that holds it. */
      source: z.string().optional(),
      digests: z.record(z.string(), z.string().nullable()),
      /** Set for a part that came from a flag, which `claw trust` has no other way to show. */
      passed: z.object({ source: z.string(), lines: z.array(z.string()) }).optional(),
    }),
  ),
});

/**
 * The config as it stood before a session's first write. What differs from a baseline may be a command's doing, and
 * waits for the person. What still matches once the session has ended is dropped, so later edits are the person's own.
 */
export type Baseline = z.output<typeof baselineSchema>;

/** The baselines of all sessions, one file each. A command can reach other projects, so they share a folder. */
export class BaselineStore {
  readonly #stateDir: string;
  #ownFile: string;
  /** This session's baseline, for as long as it cannot be saved. */
  #unsaved: Baseline | undefined;

  constructor(stateDir: string) {
    this.#stateDir = stateDir;
    this.#ownFile = path.join(baselineFolder(stateDir), `${OWNER}-${randomId()}.json`);
  }

  all(): Baseline[] {
    return this.#files().flatMap((file) => this.#read(file) ?? []);
  }

  own(): Baseline | undefined {
    return this.#read(this.#ownFile);
  }

  /** If it throws, the baseline still holds for this session. */
  saveOwn(baseline: Baseline): void {
    this.#write(this.#ownFile, baseline);
  }

  /** Marks this session's baseline as one whose commands have all ended. */
  end(): void {
    const ended = path.join(path.dirname(this.#ownFile), ENDED + path.basename(this.#ownFile));
    if (fs.existsSync(this.#ownFile)) fs.renameSync(this.#ownFile, ended);
    this.#ownFile = ended;
  }

  /** Saves what `change` does to each baseline. */
  async update(change: (baseline: Baseline, hasEnded: boolean) => void | Promise<void>): Promise<void> {
    for (const file of this.#files()) {
      const baseline = this.#read(file);
      if (baseline === undefined) continue;
      const before = JSON.stringify(baseline);
      const name = path.basename(file);
      await change(baseline, name.startsWith(ENDED) || isAbandoned(name));
      if (JSON.stringify(baseline) !== before) this.#write(file, baseline);
    }
  }

  #files(): string[] {
    return [...new Set([...baselineFiles(this.#stateDir), this.#ownFile])];
  }

  #read(file: string): Baseline | undefined {
    return (file === this.#ownFile && this.#unsaved) || readStateFile(file, baselineSchema);
  }

  #write(file: string, baseline: Baseline): void {
    if (file === this.#ownFile) this.#unsaved = baseline;
    if (baseline.restrictions.length + baseline.parts.length === 0) fs.rmSync(file, { force: true });
    else writeStateFile(this.#stateDir, file, baseline);
    if (file === this.#ownFile) this.#unsaved = undefined;
  }
}
