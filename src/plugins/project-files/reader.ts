import fs from 'node:fs';
import path from 'node:path';
import { decode } from '../../lib/files/file-text.ts';
import { isInside, shortPath, statOf } from '../../lib/files/paths.ts';
import { messageOf, type Host, type TrustClaim, type Workspace } from '../../sdk/index.ts';
import { FrontMatter } from './front-matter.ts';
import type { SourceFolder } from './places.ts';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_FOLDER_DEPTH = 8;
const MAX_FOLDER_ENTRIES = 5000;

export interface TextFile {
  /** With links resolved. */
  real: string;
  text: string;
}

/** Reads the person's files within the limits of trust and size. A problem becomes one notice that names the file. */
export class Reader {
  readonly workspace: Workspace;
  /** By front matter field that has no effect and gets no notice, the files that have it. */
  readonly unusedFields = new Map<string, Set<string>>();
  readonly #host: Host;
  readonly #warned = new Set<string>();

  constructor(host: Host) {
    this.workspace = host.workspace;
    this.#host = host;
  }

  /** `importer` is the real path of the file that names this one, if any does. */
  async read(file: string, place: SourceFolder, importer?: string): Promise<TextFile | undefined> {
    try {
      const stats = statOf(file);
      if (!stats?.isFile()) return undefined;
      const real = fs.realpathSync.native(file);
      if (!(await this.mayRead(file, real, place, importer))) return undefined;
      if (stats.size > MAX_FILE_BYTES) throw new Error(`it is larger than ${MAX_FILE_BYTES / 1024} KB. Split it up.`);
      const text = decode(fs.readFileSync(real)).toWellFormed();
      if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8.');
      if (text.includes('\uFFFD'))
        this.warn(file, 'has characters that are not UTF-8 and were lost. Save it as UTF-8.');
      return { real, text: text.replaceAll(/\r\n?/g, '\n') };
    } catch (error) {
      return this.skip(file, error);
    }
  }

  /** The model that a file asks for. A project needs trust to send work to another provider. */
  async modelOf(fields: FrontMatter, file: string, { scope }: SourceFolder): Promise<string | undefined> {
    const model = fields.model();
    if (model === undefined || scope === 'user' || !model.includes('/')) return model;
    const { name, provider } = this.#host.model.describe(model);
    if (name === model || provider === this.#host.model.current().provider) return model;
    const description = `${shortPath(file, this.workspace)} sends its work to ${model}`;
    if (await this.isTrusted({ source: file, description })) return model;
    this.warn(file, `names the model ${model}, which counts only after "claw trust".`);
    return undefined;
  }

  /** Reads a file that has front matter. If `interpret` throws, the file is left out. */
  async parse<T>(
    file: string,
    place: SourceFolder,
    interpret: (fields: FrontMatter, real: string) => T | Promise<T>,
  ): Promise<T | undefined> {
    const read = await this.read(file, place);
    if (!read) return undefined;
    try {
      const fields = new FrontMatter(read.text);
      const result = await interpret(fields, read.real);
      for (const { field, warning } of fields.unused()) {
        if (warning !== undefined) this.warn(file, warning);
        else this.unusedFields.set(field, (this.unusedFields.get(field) ?? new Set<string>()).add(this.label(file)));
      }
      return result;
    } catch (error) {
      return this.skip(file, error);
    }
  }

  async mayRead(file: string, real: string, { scope, boundary }: SourceFolder, importer?: string): Promise<boolean> {
    if (this.#host.permissions.isHidden(real) || this.#host.permissions.isHidden(file)) {
      this.skip(file, 'the permission rules deny reading it.');
      return false;
    }
    const namedByProject = importer === undefined ? scope === 'project' : isInside(importer, boundary);
    if (!namedByProject || isInside(real, boundary)) return true;
    return this.isTrusted({ source: importer ?? file, description: `reads ${real}, which is outside the project` });
  }

  /** The host tells the person about whatever is not. */
  isTrusted(claim: TrustClaim): Promise<boolean> {
    return this.#host.settings.isTrusted(claim);
  }

  /** The names in a folder, sorted. An absent folder has none. */
  names(folder: string): string[] {
    try {
      return statOf(folder)?.isDirectory() ? fs.readdirSync(folder).toSorted() : [];
    } catch (error) {
      return this.skip(folder, error) ?? [];
    }
  }

  /** The Markdown files in a folder and below it, through links. Nothing below a folder that `isLeaf` is listed. */
  markdownFiles(top: string, isLeaf: (names: string[]) => boolean = () => false): string[] {
    const visited = new Set<string>();
    let entries = 0;
    const walk = (folder: string, depth: number): string[] => {
      const names = this.names(folder).filter((name) => !name.startsWith('.') && name !== 'node_modules');
      if (names.length === 0) return [];
      const real = fs.realpathSync.native(folder);
      if (visited.has(real)) return [];
      visited.add(real);
      entries += names.length;
      if (depth > MAX_FOLDER_DEPTH || entries > MAX_FOLDER_ENTRIES) {
        this.warn(top, `was read only up to ${MAX_FOLDER_ENTRIES} entries and ${MAX_FOLDER_DEPTH} levels.`);
        return [];
      }
      const descend = !isLeaf(names);
      return names.flatMap((name) => {
        const file = path.join(folder, name);
        if (/\.md$/i.test(name)) return [file];
        return descend ? walk(file, depth + 1) : [];
      });
    };
    return walk(top, 0);
  }

  /** A path as the person would write it. */
  label(file: string): string {
    return shortPath(file, this.workspace);
  }

  skip(file: string, cause: unknown): undefined {
    this.warn(file, `was left out: ${messageOf(cause)}`);
    return undefined;
  }

  warn(file: string, problem: string): void {
    const text = `${this.label(file)} ${problem}`;
    if (this.#warned.has(text)) return;
    this.#warned.add(text);
    this.#host.notify('warning', text);
  }
}
