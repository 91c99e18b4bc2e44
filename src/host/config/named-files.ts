import path from 'node:path';
import type { Json, Workspace } from '../../sdk/index.ts';
import { isObject } from '../../sdk/json.ts';
import { isInside, realPath, resolvePath, statOf } from '../../sdk/paths.ts';
import type { HookGroup } from '../../sdk/settings/hooks.ts';
import type { McpServerSettings } from '../../sdk/settings/mcp.ts';
import { entryFileOf } from '../registry/store/entry-file.ts';
import { namesCode, type Entry } from './entries.ts';
import { SCRIPT_ENDING, withImports } from './imports.ts';
import { resolveEntry } from './resolve.ts';
import { INTERPRETER, runArguments } from './run-arguments.ts';

const PROJECT_VARIABLE = /\$\{?(CLAUDE_PROJECT_DIR|CLAW_PROJECT_DIR|PWD)\b(:-[^}]*)?\}?|\$\(git rev-parse[^)]*\)/g;
const EXECUTABLE = 0o111;

/** The scripts that an entry names, wherever they lie. */
export interface Scripts {
  run: string[];
  /** Also those that it only takes as arguments. */
  named: string[];
}

interface Command {
  words: string[];
  /** It is one reading of another command's arguments, as `a.js` is of `npx -y prettier a.js`. */
  isGuess?: boolean;
  /** Its line runs text that it does not show, as `cat a.sh | sh` does. */
  isOpaque?: boolean;
}

export async function scriptsOf(entry: Entry, workspace: Workspace): Promise<Scripts> {
  if (!namesCode(entry)) return allRun([]);
  const { key, value } = resolveEntry(entry, workspace).entry;
  if (key[0] === 'plugins') return allRun(pluginFiles(isObject(value) ? value.source : value));
  if (key[0] === 'mcpServers') {
    const { command, args = [], cwd } = value as McpServerSettings;
    if (command === undefined) return allRun([]);
    const inner = args.includes('-c') ? await commandsIn(args.slice(args.indexOf('-c') + 1)) : [];
    // A server's launcher may be any program, and a script among its arguments is the server.
    return allRun(scriptsIn([{ words: [command, ...args] }, ...inner], workspace, cwd).named);
  }
  const { hooks, cwd } = value as HookGroup;
  const lines = hooks.filter(({ args }) => args === undefined).map(({ command }) => command);
  const programs = hooks.flatMap(({ command, args }) => (args === undefined ? [] : { words: [command, ...args] }));
  return scriptsIn([...(await commandsIn(lines)), ...programs], workspace, cwd);
}

export async function scriptsOfLines(lines: string[], workspace: Workspace): Promise<Scripts> {
  return scriptsIn(await commandsIn(lines), workspace);
}

/** The scripts that lie in the workspace, with what they import. Trust in a project is bound to these. */
export function workspaceFiles(scripts: string[], { root }: Workspace): string[] {
  const inside = scripts.filter((file) => isInside(file, root) || isInside(realPath(file), root));
  return withImports(inside, root);
}

function allRun(scripts: string[]): Scripts {
  return { run: scripts, named: scripts };
}

async function commandsIn(lines: string[]): Promise<Command[]> {
  if (lines.length === 0) return [];
  const { analyzeShell } = await import('../permissions/shell/analyze.ts');
  return lines.map(analyzeShell).flatMap(({ reached, opaque }) => {
    const operands = new Set(reached.flatMap((words) => words.slice(1)));
    return reached.map((words) => ({
      words: words.map(({ value }) => value),
      isGuess: words.slice(0, 1).some((word) => operands.has(word)),
      isOpaque: opaque,
    }));
  });
}

/** Data, such as a log that a hook appends to, is left out: trust must outlast its changes. */
function scriptsIn(commands: Command[], { root: project, home }: Workspace, start = '.'): Scripts {
  const root = resolvePath(start, { cwd: project, home });
  const folders = new Set([root]);
  const scripts: Scripts = { run: [], named: [] };
  for (const { words, isGuess, isOpaque } of commands) {
    const names = words.map((word) =>
      word
        .replace(/^--?[\w-]+=/, '')
        .replaceAll(PROJECT_VARIABLE, () => root)
        .replace(/^\$\{?HOME\b\}?/, '~'),
    );
    if (names[0] === 'cd') folders.add(resolvePath(names[1] ?? '.', { cwd: root, home }));
    const found = scriptsByWord(names, [...folders], home);
    const [program = []] = found;
    const operands = runArguments(words, (at) => Boolean(found[at]?.length)).flatMap((at) => found[at] ?? []);
    scripts.named.push(...found.flat());
    scripts.run.push(
      ...(isOpaque ? found.flat() : [...(isGuess ? program.filter(isExecutable) : program), ...operands]),
    );
  }
  return scripts;
}

function scriptsByWord(names: string[], folders: string[], home: string): string[][] {
  const operand = INTERPRETER.test(names[0] ?? '') ? names.findIndex((name, at) => at > 0 && name[0] !== '-') : -1;
  return names.map((name, at) => {
    const asModule = names[at - 1] === '-m' ? name.replaceAll('.', '/') : undefined;
    const forms = asModule === undefined ? [name] : [`${asModule}.py`, `${asModule}/__main__.py`];
    const files = folders.flatMap((cwd) => forms.map((form) => resolvePath(form, { cwd, home })));
    const isRun = at === operand || (at === 0 && name.includes('/'));
    const present = files.filter(
      (file) => statOf(file)?.isFile() && (isRun || SCRIPT_ENDING.test(file) || isExecutable(file)),
    );
    // A script that is missing now would run as soon as something created it.
    const isAwaited = isRun && /^[^\s$*]+$/.test(name) && (at === 0 || SCRIPT_ENDING.test(name));
    return present.length === 0 && isAwaited ? files.slice(-1) : present;
  });
}

function isExecutable(file: string): boolean {
  return ((statOf(file)?.mode ?? 0) & EXECUTABLE) !== 0;
}

function pluginFiles(source: Json | undefined): string[] {
  if (typeof source !== 'string' || !path.isAbsolute(source)) return [];
  if (!statOf(source)?.isDirectory()) return [source];
  const files = [path.join(source, 'package.json')].filter(statOf);
  try {
    files.push(entryFileOf(source));
  } catch {
    // The registry says what is wrong with the folder. Once that is put right, its entry needs trust.
  }
  return files;
}
