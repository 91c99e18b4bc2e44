import fs from 'node:fs';
import path from 'node:path';
import { decode } from '../../lib/files/file-text.ts';
import { isInside, shortPath, statOf } from '../../lib/files/paths.ts';
import {
  messageOf,
  parseHooks,
  type HookSettings,
  type Host,
  type TrustClaim,
  type Workspace,
} from '../../sdk/index.ts';
import { FrontMatter } from './front-matter.ts';
import { isLoaded, type SourceFolder } from './places.ts';

const MAX_FILE_BYTES = 512 * 1024;
const MAX_FOLDER_DEPTH = 8;
const MAX_FOLDER_ENTRIES = 5000;
const MARKDOWN = /\.md$/i;

export interface TextFile {
  /** With links resolved. */
  real: string;
  text: string;
}

/** The files and folders that some reading looked at, and what it found wrong. */
export interface ReadingRecord {
  paths: string[];
  warnings: [file: string, problem: string][];
}

/** Reads the person's files within the limits of trust and size. A problem becomes one notice that names the file. */
export class Reader {
  readonly workspace: Workspace;
  /** By front matter field that has no effect and gets no notice, the files that have it. */
  readonly unusedFields = new Map<string, Set<string>>();
  readonly #host: Host;
  readonly #warned = new Set<string>();
  readonly #record: ReadingRecord | undefined;

  constructor(host: Host, record?: ReadingRecord) {
    this.workspace = host.workspace;
    this.#host = host;
    this.#record = record;
  }

  /** Lends `work` a reader that reports nothing, and keeps its warnings for the caller. */
  async record<T>(work: (reader: Reader) => Promise<T>): Promise<ReadingRecord & { result: T }> {
    const record: ReadingRecord = { paths: [], warnings: [] };
    return { result: await work(new Reader(this.#host, record)), ...record };
  }

  /** `importer` is the real path of the file that names this one, if any does. */
  async read(file: string, place: SourceFolder, importer?: string): Promise<TextFile | undefined> {
    try {
      this.#record?.paths.push(file);
      if (!statOf(file)?.isFile()) return undefined;
      if (importer === undefined && !isLoaded(file, place, this.workspace)) return undefined;
      const real = fs.realpathSync.native(file);
      if (importer === undefined) checkIsAgreed(real, place);
      return (await this.mayRead(file, real, place, importer))
        ? { real, text: this.#textOf(file, real, place) }
        : undefined;
    } catch (error) {
      return this.skip(file, error);
    }
  }

  /** For a file of an installed plugin that was read before, which needs no trust. It throws if the file is gone. */
  bodyOf(file: string, place: SourceFolder): string {
    const real = fs.realpathSync.native(file);
    checkIsAgreed(real, place);
    return new FrontMatter(this.#textOf(file, real, place)).body;
  }

  #textOf(file: string, real: string, { plugin }: SourceFolder): string {
    if (fs.statSync(real).size > MAX_FILE_BYTES)
      throw new Error(`it is larger than ${MAX_FILE_BYTES / 1024} KB. Split it up.`);
    const text = decode(fs.readFileSync(real)).toWellFormed().replaceAll(/\r\n?/g, '\n');
    if (text.includes('\0')) throw new Error('it is not UTF-8 text. Save it as UTF-8.');
    if (text.includes('\uFFFD')) this.warn(file, 'has characters that are not UTF-8 and were lost. Save it as UTF-8.');
    return plugin ? withOptionVariables(text) : text;
  }

  async hooksOf(fields: FrontMatter, file: string): Promise<HookSettings | undefined> {
    const written = await fields.mapping('hooks');
    return written && parseHooks(written, (problem) => this.warn(file, `has hooks that claw cannot use: ${problem}`));
  }

  /** The model that a file asks for. A project needs trust to name a provider, even the session's, since `/model` may change that. */
  async modelOf(fields: FrontMatter, file: string, { scope }: SourceFolder): Promise<string | undefined> {
    const model = fields.model();
    if (model === undefined || scope === 'user' || !model.includes('/')) return model;
    if (this.#host.model.describe(model).name === model) return model;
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
      if (!statOf(folder)?.isDirectory()) return [];
      this.#record?.paths.push(folder);
      return fs.readdirSync(folder).toSorted();
    } catch (error) {
      return this.skip(folder, error) ?? [];
    }
  }

  /** The Markdown files at or below a path, through links. Nothing below a folder that `isLeaf` is listed. */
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
        if (MARKDOWN.test(name)) return [file];
        return descend ? walk(file, depth + 1) : [];
      });
    };
    return MARKDOWN.test(top) && statOf(top)?.isFile() ? [top] : walk(top, 0);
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
    if (this.#record) return void this.#record.warnings.push([file, problem]);
    const text = `${this.label(file)} ${problem}`;
    if (this.#warned.has(text)) return;
    this.#warned.add(text);
    this.#host.notify('warning', text);
  }
}

/** The person agreed to what is in a plugin's folder, and not to what a link leads to. */
function checkIsAgreed(real: string, { plugin }: SourceFolder): void {
  if (plugin?.isAgreed && !isInside(real, plugin.root)) throw new Error("it leads outside its plugin's folder.");
}

/** A plugin's `${user_config.name}` is another spelling of the variable that holds that option. */
function withOptionVariables(text: string): string {
  return text.replaceAll(
    /\$\{user_config\.([\w-]+)\}/g,
    (_, option: string) => `\${CLAUDE_PLUGIN_OPTION_${option.replaceAll('-', '_').toUpperCase()}}`,
  );
}
