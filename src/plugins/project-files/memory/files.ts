import path from 'node:path';
import { foldersDownTo, isInside, resolvePath, statOf } from '../../../lib/files/paths.ts';
import { mentionsIn, withoutComments } from '../markdown.ts';
import { configPlacesIn, projectPlace, userPlaces, type SourceFolder } from '../places.ts';
import type { Reader, TextFile } from '../reader.ts';
import { enclosingCheckout } from './worktrees.ts';

/** From the general to the personal. */
const MEMORY_NAMES = ['AGENTS.md', 'CLAUDE.md', 'CLAUDE.local.md'];
const MAX_IMPORT_DEPTH = 5;
const MAX_TOTAL_CHARS = 1_000_000;
const STICKY_BIT = 0o1000;

export interface MemoryFile extends TextFile {
  place: SourceFolder;
  /** The real path of the file that imports this one. */
  importer?: string;
  /** The file applies only once a path that matches is touched. The globs start at `base`. */
  condition?: { base: string; globs: string[] };
}

/** The person's own files, then those of each folder from the outermost down to the working directory. */
export async function startingMemory(reader: Reader): Promise<MemoryFile[]> {
  const { workspace } = reader;
  const gatherer = new MemoryCollector(reader);
  for (const place of userPlaces(workspace)) await gatherer.addConfigFolder(place, workspace.root);
  const checkout = enclosingCheckout(workspace.root);
  for (const folder of foldersDownTo(workspace.cwd)) {
    // A worktree has its own copy of these, as its branch has them.
    if (checkout !== undefined && isInside(folder, checkout) && !isInside(folder, workspace.root)) continue;
    // Anyone can leave a file in a shared folder such as /tmp.
    const isShared = !isInside(folder, workspace.root) && ((statOf(folder)?.mode ?? 0) & STICKY_BIT) !== 0;
    if (!isShared) await gatherer.addFolder(folder);
  }
  return gatherer.files;
}

export async function folderMemory(reader: Reader, folder: string): Promise<MemoryFile[]> {
  const gatherer = new MemoryCollector(reader);
  await gatherer.addFolder(folder);
  return gatherer.files;
}

/** Gathers memory files and rules with their imports, each once. */
class MemoryCollector {
  readonly files: MemoryFile[] = [];
  readonly #reader: Reader;
  readonly #seen = new Set<string>();
  #chars = 0;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  async addFolder(folder: string): Promise<void> {
    const { workspace } = this.#reader;
    const place = projectPlace(folder, workspace);
    for (const config of configPlacesIn(place)) {
      const isUsers = userPlaces(workspace).some((user) => user.folder === config.folder);
      if (!isUsers) await this.addConfigFolder(config, folder);
    }
    // Further down, a file such as docs/agents.md is a page about agents.
    if (folder === workspace.root) return this.#addInAnyCase(place, this.#reader.names(folder));
    for (const name of MEMORY_NAMES) await this.#add(path.join(folder, name), place);
  }

  async addConfigFolder(place: SourceFolder, base: string): Promise<void> {
    const names = this.#reader.names(place.folder);
    await this.#addInAnyCase(place, names);
    if (!names.includes('rules')) return;
    for (const rule of this.#reader.markdownFiles(path.join(place.folder, 'rules')))
      await this.#addRule(rule, place, base);
  }

  async #addInAnyCase(place: SourceFolder, names: string[]): Promise<void> {
    for (const wanted of MEMORY_NAMES) {
      const matching = names.filter((name) => name.toLowerCase() === wanted.toLowerCase());
      for (const name of matching) await this.#add(path.join(place.folder, name), place);
    }
  }

  async #add(file: string, place: SourceFolder): Promise<void> {
    const read = await this.#reader.read(file, place);
    if (read) await this.#include({ ...read, place }, 0);
  }

  async #addRule(file: string, place: SourceFolder, base: string): Promise<void> {
    const rule = await this.#reader.parse(file, place, (fields, real) => {
      const globs = fields.globs('paths') ?? [];
      const isForAll = globs.every((glob) => glob === '**' || glob === '**/*');
      return { real, text: fields.body, place, condition: isForAll ? undefined : { base, globs } };
    });
    if (rule) await this.#include(rule, 0);
  }

  async #include(file: MemoryFile, depth: number): Promise<void> {
    const text = withoutComments(file.text).trim();
    // AGENTS.md is often a link to CLAUDE.md, or a copy of it.
    const identity = JSON.stringify([path.dirname(file.real), file.condition, text]);
    if (text === '' || this.#seen.has(identity)) return;
    if (this.#chars + text.length > MAX_TOTAL_CHARS) {
      return this.#reader.skip(file.real, 'the instructions would pass a million characters in all. Shorten them.');
    }
    this.#seen.add(identity);
    this.#chars += text.length;
    this.files.push({ ...file, text });
    for (const name of mentionsIn(text)) await this.#import(name, file, depth + 1);
  }

  async #import(name: string, { real: importer, place, condition }: MemoryFile, depth: number): Promise<void> {
    const file = resolvePath(name, { cwd: path.dirname(importer), home: this.#reader.workspace.home });
    if (!statOf(file)?.isFile()) {
      // A shared file may import one from home that only some people have.
      if (/^[^~].*\.md$/i.test(name)) this.#reader.warn(importer, `imports ${name}, which does not exist.`);
      return;
    }
    if (depth > MAX_IMPORT_DEPTH) return this.#reader.skip(file, `imports nest only ${MAX_IMPORT_DEPTH} deep.`);
    const read = await this.#reader.read(file, place, importer);
    if (read) await this.#include({ ...read, place, importer, condition }, depth);
  }
}
