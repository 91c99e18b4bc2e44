import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'es-module-lexer';
import { namesIn } from '../../../lib/files/disk.ts';
import { realPath, statOf } from '../../../lib/files/paths.ts';

const MAX_FILES = 2000;
/** A larger file is a bundle or a binary, which brings what it needs with it. */
const MAX_SCANNED_BYTES = 2_000_000;

export const SCRIPT_ENDING: RegExp = /\.([cm]?[jt]sx?|sh|bash|zsh|fish|py|rb|pl|php|lua|ps1|awk|jq|go|jar)$/i;
export const JAVASCRIPT: RegExp = /\.[cm]?[jt]sx?$/i;
const MODULE_ENDINGS = ['', '.ts', '.js', '.mjs', '.cjs', '.mts', '.json', '/index.ts', '/index.js'];

/** The lexer cannot see a `require`, a loader's own `import` method, a specifier with more added to it, or into JSX. */
const IMPORT_LIKE = /\b(?:from|import|require)\s*(?:\(\s*)?['"`](\.\.?\/[^'"`$\n]*)['"`]/g;

/** The files that a shell script runs. */
export type ShellReader = (text: string, file: string) => string[];

const isFile = (file: string): boolean => statOf(file)?.isFile() === true;

/**
 * Some scripts, and the local files that they load, directly or not. It reads the text and runs nothing, so it sees
 * only paths that are written out. A relative import that does not exist yet is listed too. Installed packages are not.
 */
export function withImports(scripts: readonly string[], root?: string, readShell?: ShellReader): string[] {
  const found = new Set(scripts);
  for (const file of found) {
    if (found.size > MAX_FILES) throw new Error(`${scripts[0]} loads more than ${MAX_FILES} local files. Bundle it.`);
    for (const imported of importsOf(realPath(file), root, readShell)) found.add(imported);
  }
  return [...found];
}

/** The files and folders that a module's strings name, as a config's do its local plugins. */
export function pathsWrittenIn(file: string): string[] {
  const strings = fs.readFileSync(file, 'utf8').matchAll(/['"`](\.\.?\/[^'"`$\n]+)['"`]/g);
  const paths = [...strings].map(([, name = '']) => path.resolve(path.dirname(file), name));
  return [...new Set(paths)].filter((named) => statOf(named) !== undefined);
}

/** Python looks beside a script first, even for what its own library imports. In a config folder, all of that counts. */
export function modulesBeside(script: string): string[] {
  if (!/\/\.(claude|claw)\/.*\.py$/.test(script)) return [];
  const folder = path.dirname(script);
  const names = namesIn(folder).map((name) => (/\.(pyc?|so)$/.test(name) ? name : `${name}/__init__.py`));
  return names.map((name) => path.join(folder, name)).filter(isFile);
}

function importsOf(file: string, root?: string, readShell?: ShellReader): string[] {
  const stats = statOf(file);
  if (!stats?.isFile() || stats.size > MAX_SCANNED_BYTES || /\/node_modules\/|\.json$/.test(file)) return [];
  const text = textOf(file);
  const folder = path.dirname(file);
  const [firstLine = ''] = text.split('\n', 1);
  if (JAVASCRIPT.test(file) || /^#!.*\b(node|bun|deno|tsx)\b/.test(firstLine)) return moduleImports(text, folder);
  if (isShell(file, firstLine)) return text.includes('\0') ? [] : (readShell?.(text, file) ?? []).filter(isFile);
  const modules = file.endsWith('.py') || /^#!.*python/.test(firstLine) ? pythonImports(text) : [];
  const folders = root === undefined ? [folder] : [folder, root];
  const names = [...modules, ...scriptMentions(text)];
  return names.flatMap((name) => folders.map((start) => path.join(start, name))).filter(isFile);
}

/** A shell also runs a file that names no language at all. */
function isShell(file: string, firstLine: string): boolean {
  if (/\.(ba|z)?sh$/i.test(file)) return true;
  return firstLine.startsWith('#!') ? /\b(ba|z|da|k|a)?sh\b/.test(firstLine) : !SCRIPT_ENDING.test(file);
}

/** A program may be runnable and not readable. */
function textOf(file: string): string {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}

/** What a module's `import` and `export … from` name, or undefined if it cannot be lexed. */
export function importedBy(code: string): string[] | undefined {
  try {
    return parse(code)[0].flatMap((found) => (found.type === 'dynamic' && found.glob ? [] : (found.specifier ?? [])));
  } catch {
    return undefined;
  }
}

/** A file too many only costs a question when it changes, so all that looks like an import counts. */
function moduleImports(text: string, folder: string): string[] {
  const lookalikes = Array.from(text.matchAll(IMPORT_LIKE), ([, specifier = '']) => specifier);
  const imported = importedBy(text)?.filter((specifier) => /^\.\.?\//.test(specifier)) ?? [];
  return [...lookalikes, ...imported].map((specifier) => {
    const named = path.resolve(folder, specifier);
    // TypeScript projects write `./a.js` for `./a.ts`.
    const forms = [...MODULE_ENDINGS.map((ending) => named + ending), named.replace(/js$/, 'ts')];
    return forms.find(isFile) ?? named;
  });
}

function pythonImports(text: string): string[] {
  const statements = text.matchAll(/^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w., ]+)/gm);
  return [...statements].flatMap(([, from = '', names = '']) =>
    [from, ...names.split(',').map((name) => `${from}.${name.trim().split(' ')[0]}`)]
      .map((name) => name.split('.').filter(Boolean).join('/'))
      .flatMap((name) => [`${name}.py`, `${name}/__init__.py`]),
  );
}

/** In a language that claw does not parse, any script that the code names may be one that it runs. */
export function scriptMentions(code: string): string[] {
  const words = code.replaceAll(/\$\w+/g, ' ').split(/[^\p{L}\p{N}_./@-]+/u);
  return [...new Set(words.filter((word) => SCRIPT_ENDING.test(word)))];
}
