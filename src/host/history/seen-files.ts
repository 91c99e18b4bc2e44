const MAX_RECENT = 64;

/** The fingerprints that results have reported for each real path. */
export class SeenFiles {
  readonly #last = new Map<string, string>();
  /** Reads that run side by side know nothing of each other, so the last one alone does not say what was seen. */
  readonly #recent = new Map<string, string[]>();

  add(files: Record<string, string> = {}): void {
    for (const [file, fingerprint] of Object.entries(files)) {
      this.#last.set(file, fingerprint);
      this.#recent.set(file, [...this.recent(file), fingerprint].slice(-MAX_RECENT));
    }
  }

  last(file: string): string | undefined {
    return this.#last.get(file);
  }

  /** Oldest first. */
  recent(file: string): string[] {
    return this.#recent.get(file) ?? [];
  }

  /** For when the results leave the context. */
  clearRecent(): void {
    this.#recent.clear();
  }
}
