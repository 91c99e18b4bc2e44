import * as z from 'zod';
import { escapeGlob } from '../../../lib/files/path-globs.ts';
import { resolvePath, shortPath, statOf } from '../../../lib/files/paths.ts';
import { escapeRegExp } from '../../../lib/text/strings.ts';
import { defineCommand, textOf, type Context, type JsonObject, type View } from '../../../sdk/index.ts';
import { unquote } from '../format.ts';

const MAX_MATCHES = 20;
const EXCERPT_LINES = 30;
const KEYWORDS = 'class|const|def|define|enum|fn|fun|func|function\\*?|interface|let|module|struct|trait|type|val|var';
const PLACE = /^(.+?):(\d+)(?::.*)?$/;

export default defineCommand({
  name: 'teleport',
  description: "Jump to a symbol's definition, a file or a file:line, with no request to the model",
  requiredPermission: 'read-only',
  overridable: true,
  argsSchema: z.object({ target: z.string() }),
  async run(args, context) {
    const target = unquote(args.target);
    const direct = await excerpt(target, context);
    if (direct) return { views: direct };

    const { title, items } = await search(target, context);
    const [only] = items;
    if (only === undefined) throw new Error(`No definition, file or text in this project matches ${target}.`);
    const shown = items.length === 1 ? await excerpt(only, context) : undefined;
    return { views: shown ?? [{ type: 'list', title, items }] };
  },
});

/** Definitions first, then the names of files, then any mention. */
async function search(target: string, context: Context): Promise<{ title: string; items: string[] }> {
  const grep = async (pattern: string): Promise<string[]> => {
    const input = { pattern, path: context.root, output_mode: 'content', '-n': true, head_limit: MAX_MATCHES };
    return placesIn(await linesOf('grep_search', input, context));
  };
  const word = escapeRegExp(target);
  const declared = `\\b(${KEYWORDS})\\s+(\\([^)]*\\)\\s*)?${word}\\b`;
  const method = `^\\s*([\\w<>*&\\[\\]]+\\s+)*\\*?${word}\\([^()]*\\)[^(){};]*\\{\\s*$`;
  const definitions = await grep(`${declared}|${method}`);
  if (definitions.length > 0) return { title: `Definitions of ${target}`, items: definitions };

  const names = await linesOf('glob_search', { pattern: `**/*${escapeGlob(target)}*`, path: context.root }, context);
  const files = names.filter((name) => statOf(resolvePath(name, context.host.workspace))).slice(0, MAX_MATCHES);
  if (files.length > 0) return { title: `Files named like ${target}`, items: files };
  return { title: `Mentions of ${target}`, items: await grep(word) };
}

/** A search's matches, which stand under their file's name, each as `file:line:text`. */
function placesIn(rows: string[]): string[] {
  let file = '';
  return rows.flatMap((row) => {
    if (!/^\d+[:=]/.test(row)) file = row;
    return /^\d+:/.test(row) ? [`${file}:${row}`] : [];
  });
}

/** The lines at `file` or `file:line`, or a folder's files, if there is such a place. The model is told where it is. */
async function excerpt(place: string, context: Context): Promise<View[] | undefined> {
  const { workspace, conversation } = context.host;
  const [, name = place, line = '1'] = PLACE.exec(place) ?? [];
  const path = resolvePath(name, workspace);
  const stats = statOf(path);
  if (stats === undefined) return undefined;
  const label = shortPath(path, workspace) + (stats.isDirectory() ? '/' : `:${line}`);
  const lines = stats.isDirectory()
    ? await linesOf('glob_search', { pattern: '*', path }, context)
    : await linesOf('read_file', { path, offset: Number(line), limit: EXCERPT_LINES }, context);
  conversation.addNote(`The user is looking at ${label}.`);
  return [{ type: 'text', text: [label, ...lines.slice(0, EXCERPT_LINES)].join('\n') }];
}

async function linesOf(tool: string, input: JsonObject, { host, signal }: Context): Promise<string[]> {
  const { content, isError } = await host.tools.call(tool, input, signal);
  if (isError) throw new Error(textOf(content));
  return textOf(content).split('\n');
}
