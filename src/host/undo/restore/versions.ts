import { Archive } from '../storage/archive.ts';
import { snapshot, type FileSnapshot, type Version } from '../storage/snapshot.ts';
import type { UndoStep } from '../storage/step.ts';

/** Reads the bytes that some steps hold. */
export class VersionReader {
  readonly #steps: UndoStep[];
  readonly #archives = new Map<string, Archive>();

  constructor(steps: UndoStep[]) {
    this.#steps = steps;
  }

  /** Undefined if no intact copy is held. */
  read(version: Version): FileSnapshot | undefined {
    if (version.kind === 'special') return undefined;
    if (version.kind === 'absent' || version.kind === 'folder') return snapshot(version.kind, version.mode);
    for (const { folder, places } of this.#steps) {
      const stored = places.get(version.hash);
      const bytes = stored && this.#open(folder, stored.format).get(stored.place);
      if (bytes) return { ...version, bytes };
    }
    return undefined;
  }

  close(): void {
    for (const archive of this.#archives.values()) archive.close();
  }

  #open(folder: string, format: number): Archive {
    const key = `${format} ${folder}`;
    const archive = this.#archives.get(key) ?? new Archive(folder, format);
    this.#archives.set(key, archive);
    return archive;
  }
}
