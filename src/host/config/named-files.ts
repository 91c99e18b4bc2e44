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

/** The file that follows one of these is code, whatever its name. */
const INTERPRETER = /(^|\/)(\.|source|(ba|z|da|k)?sh|node|bun|deno|tsx|python[\d.]*|ruby|perl|php)$/;
const PROJECT_VARIABLE = /\$\{?(CLAUDE_PROJECT_DIR|CLAW_PROJECT_DIR|PWD)\b(:-[^}]*)?\}?|\$\(git rev-parse[^)]*\)/g;
const EXECUTABLE = 0o111;

/** The workspace files that a hook, MCP server or plugin entry would run, with what they import. */
export async function filesNamedBy(entry: Entry, workspace: Workspace): Promise<string[]> {
  if (!namesCode(entry)) return [];
  const { key, value } = resolveEntry(entry, workspace).entry;
  if (key[0] === 'plugins') return pluginFiles(isObject(value) ? value.source : value, workspace);
  if (key[0] === 'mcpServers') {
    const { command, args = [], cwd } = value as McpServerSettings;
    if (command === undefined) return [];
    const words = [command, ...args];
    const inner = args.includes('-c') ? await wordsOf(args.slice(args.indexOf('-c') + 1)) : [];
    return scriptsIn([words, ...inner], workspace, cwd);
  }
  const { hooks, cwd } = value as HookGroup;
  const lines = hooks.filter(({ args }) => args === undefined).map(({ command }) => command);
  const programs = hooks.flatMap(({ command, args }) => (args === undefined ? [] : [[command, ...args]]));
  return scriptsIn([...(await wordsOf(lines)), ...programs], workspace, cwd);
}

export async function filesNamedIn(lines: string[], workspace: Workspace): Promise<string[]> {
  return scriptsIn(await wordsOf(lines), workspace);
}

async function wordsOf(lines: string[]): Promise<string[][]> {
  if (lines.length === 0) return [];
  const { analyzeShell } = await import('../permissions/shell/analyze.ts');
  return lines.flatMap((line) => analyzeShell(line).reached.map((words) => words.map(({ value }) => value)));
}

/** Data, such as a log that a hook appends to, is left out: trust must outlast its changes. */
function scriptsIn(commands: string[][], workspace: Workspace, start = '.'): string[] {
  const { home } = workspace;
  const root = resolvePath(start, { cwd: workspace.root, home });
  const folders = new Set([root]);
  const scripts = commands.flatMap((words) => {
    const names = words.map((word) =>
      word
        .replace(/^--?[\w-]+=/, '')
        .replaceAll(PROJECT_VARIABLE, () => root)
        .replace(/^\$\{?HOME\b\}?/, '~'),
    );
    if (names[0] === 'cd') folders.add(resolvePath(names[1] ?? '.', { cwd: root, home }));
    const operand = INTERPRETER.test(names[0] ?? '') ? names.findIndex((name, at) => at > 0 && name[0] !== '-') : -1;
    return names.flatMap((name, at) => {
      const asModule = names[at - 1] === '-m' ? name.replaceAll('.', '/') : undefined;
      const forms = asModule === undefined ? [name] : [`${asModule}.py`, `${asModule}/__main__.py`];
      const files = [...folders].flatMap((cwd) => forms.map((form) => resolvePath(form, { cwd, home })));
      const isRun = at === operand || (at === 0 && name.includes('/'));
      const present = files.filter((file) => isScript(file, isRun));
      // A script that is missing now would run as soon as something created it.
      const isAwaited = isRun && /^[^\s$*]+$/.test(name) && (at === 0 || SCRIPT_ENDING.test(name));
      return present.length === 0 && isAwaited ? files.slice(-1) : present;
    });
  });
  return ownFiles(scripts, workspace);
}

function isScript(file: string, isRun: boolean): boolean {
  const stats = statOf(file);
  return stats?.isFile() === true && (isRun || SCRIPT_ENDING.test(file) || (stats.mode & EXECUTABLE) !== 0);
}

function pluginFiles(source: Json | undefined, workspace: Workspace): string[] {
  if (typeof source !== 'string' || !path.isAbsolute(source)) return [];
  if (!statOf(source)?.isDirectory()) return ownFiles([source], workspace);
  const files = [path.join(source, 'package.json')].filter(statOf);
  try {
    files.push(entryFileOf(source));
  } catch {
    // The registry says what is wrong with the folder. Once that is put right, its entry needs trust.
  }
  return ownFiles(files, workspace);
}

/** What lies outside the workspace is the user's own, and no change to the project can touch it. */
function ownFiles(files: string[], { root }: Workspace): string[] {
  const inside = files.filter((file) => isInside(file, root) || isInside(realPath(file), root));
  return withImports(inside, root);
}
