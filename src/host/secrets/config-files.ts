import path from 'node:path';
import { entriesIn } from '../../lib/files/disk.ts';
import { isTemplate } from '../../lib/text/secret-names.ts';
import type { Workspace } from '../../sdk/index.ts';
import { secretsInConfigFile } from './config-fields.ts';
import { FileChanges } from './file-changes.ts';
import { foldersChangedTo, pathsEndingIn, resolveAll } from './mentions.ts';
import type { Secret } from './values.ts';

/** A larger one is data or a lock file. */
const MAX_FILE_BYTES = 2 ** 17;
const MAX_FILES = 400;
const EXTENSION = /\.(?:ya?ml|json[c5]?|toml|ini|cfg|cnf|conf|config|properties|xml|tfvars)(?![\w.])/g;
/** Ends a glob, as in `config/*`, `db.*` or `cat *`, but not a product or a comment's margin. */
const FINAL_STAR = /(?<=\w[/.])\*(?![^\s;&|)])|(?<=\w )\*(?= *(?:[;&|]|$))/gm;
/** Libraries hold no secrets of the user's, and in a translation `password` is followed by a label. */
const SKIPPED = /(^|\/)(node_modules|i18n|l10n|lang|en|locales?|translations?|messages|strings)[/._]/i;

/** Their keys are the names of packages and scripts, such as `minipass` or `reset-password`. */
const MANIFEST = /(^|\/)(package|composer|[\w-]+-lock)\.\w+$/;

/** Reads a config file once a call or its result names it. A project has too many to read them all in advance. */
export class ConfigFiles {
  readonly #workspace: Workspace;
  readonly #changes = new FileChanges();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The secrets in the files that a text names, unless they have been read as they are. */
  takeSecrets(text: string, starts: string[]): Secret[] {
    const named = [EXTENSION, FINAL_STAR].flatMap((ending) => pathsEndingIn(text, ending));
    if (named.length === 0) return [];
    const { home, root } = this.#workspace;
    const folders = [...starts, ...resolveAll(foldersChangedTo(text), starts, home)];
    // A diff puts `a/` and `b/` before its paths, and a prompt `@`.
    const paths = named.flatMap((written) => [written, written.replace(/^([ab]\/|@)/, '')]);
    return resolveAll(paths, folders, home)
      .flatMap(expandStar)
      .filter((file) => isConfigFile(path.relative(root, file)))
      .slice(0, MAX_FILES)
      .flatMap((file) => secretsInConfigFile(this.#changes.newText(file, MAX_FILE_BYTES)));
  }
}

/** Takes a path from the project's root. */
export function isConfigFile(file: string): boolean {
  return (
    path.extname(file).search(EXTENSION) === 0 &&
    !isTemplate(path.basename(file)) &&
    !SKIPPED.test(file) &&
    !MANIFEST.test(file)
  );
}

/** Expands one star in a file's name. The text may be any output, in which a full glob's braces could take minutes. */
function expandStar(file: string): string[] {
  const [start = '', end, ...more] = path.basename(file).split('*');
  if (end === undefined || more.length > 0) return [file];
  const folder = path.dirname(file);
  return entriesIn(folder)
    .filter(({ name }) => name.startsWith(start) && name.endsWith(end))
    .map(({ name }) => path.join(folder, name));
}
