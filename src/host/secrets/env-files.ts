import fs from 'node:fs';
import path from 'node:path';
import { isEnvFile, isTemplate } from '../../lib/text/secret-names.ts';
import type { Workspace } from '../../sdk/index.ts';
import { variablesIn } from './dotenv.ts';
import { FileChanges } from './file-changes.ts';
import { foldersChangedTo, pathsEndingIn, resolveAll } from './mentions.ts';
import { isStock, type Secret } from './values.ts';
import { secretsInEntry } from './variables.ts';

const MAX_FOLDERS = 2000;
const MAX_FILE_BYTES = 2 ** 20;
const SKIPPED_FOLDERS = new Set(['.git', 'node_modules', '.venv', '__pycache__']);
const FOLDER_OF_ENV_FILE = /\/(?=[\w-]{0,64}\.(?:env|dev\.vars|flaskenv))/g;
const ENV_FILE_NAME = /\.(?:env|dev\.vars|flaskenv)/;

interface Listing {
  files: string[];
  folders: string[];
}

/** Finds .env files, and reads each again when it has changed. A repeat costs one stat for each file and folder. */
export class EnvFiles {
  /** The defaults that templates publish. Any other value in one may be real, as after `cp .env .env.example`. */
  readonly #defaults = new Set<string>();
  readonly #workspace: Workspace;
  readonly #files = new Set<string>();
  readonly #listings = new Map<string, Listing>();
  readonly #changes = new FileChanges();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** Looks through the project, nearest folders first. */
  search(): void {
    const queue = new Set([this.#workspace.cwd, this.#workspace.root]);
    for (const folder of queue) {
      for (const child of this.lookIn(folder).folders) if (queue.size < MAX_FOLDERS) queue.add(child);
    }
  }

  /** Looks where a text names one, by its path or after a `cd`. A relative path starts from any of `starts`. */
  lookAtMentions(text: string, starts: string[]): void {
    if (!ENV_FILE_NAME.test(text)) return;
    const paths = [...foldersChangedTo(text), ...pathsEndingIn(text, FOLDER_OF_ENV_FILE)];
    for (const folder of resolveAll(paths, starts, this.#workspace.home)) this.lookIn(folder);
  }

  lookIn(folder: string): Listing {
    if (this.#changes.hasChanged(folder)) this.#listings.set(folder, list(folder));
    const listing = this.#listings.get(folder) ?? { files: [], folders: [] };
    for (const file of listing.files) this.#files.add(file);
    return listing;
  }

  /** The secrets in the files that are new or have changed since the last call. */
  takeSecrets(): Secret[] {
    const secrets: Secret[][] = [];
    for (const file of this.#files) {
      const found = secretsInEnvFile(this.#changes.newText(file, MAX_FILE_BYTES));
      if (!isTemplate(path.basename(file))) secrets.push(found);
      else for (const { value } of found) if (isStock(value)) this.#defaults.add(value);
    }
    return secrets.flat().filter(({ value }) => !this.#defaults.has(value));
  }
}

export function secretsInEnvFile(text: string): Secret[] {
  return variablesIn(text).flatMap(secretsInEntry);
}

function list(folder: string): Listing {
  const pathOf = ({ name }: fs.Dirent): string => path.join(folder, name);
  try {
    const entries = fs.readdirSync(folder, { withFileTypes: true });
    return {
      files: entries.filter((entry) => !entry.isDirectory() && isEnvFile(entry.name)).map(pathOf),
      folders: entries.filter((entry) => entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name)).map(pathOf),
    };
  } catch {
    // What claw may not read, its tools cannot show either.
    return { files: [], folders: [] };
  }
}
