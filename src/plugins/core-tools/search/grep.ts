import { messageOf, type ToolContext, type ToolOutput } from '../../../sdk/index.ts';
import { pathFrom } from '../files/locate.ts';
import type { GrepInput } from './grep-input.ts';
import { groupedRows } from './grouped-rows.ts';
import { matchingLines, type Hit } from './lines.ts';
import { isMisnamed, pathsIn, ripgrep } from './ripgrep.ts';
import { scopeOf, type SearchScope } from './scope.ts';

const DEFAULT_LIMIT = 250;
const MAX_LIMIT = 5000;
const MAX_CHARS = 25_000;
/** With no `output_mode`, so few matches show as lines, which saves the request that would ask for them. */
const FEW = { files: 20, lines: 40, chars: 4000 };
/** With more files in common, searching them again for each pattern would cost more than separate passes. */
const MAX_SHARED_FILES = 500;

/** `candidates` are files among which all matches are known to be. */
export async function grep(input: GrepInput, context: ToolContext, candidates?: string[]): Promise<string> {
  const scope = await grepScope(input, context);
  if (scope.isFile) candidates = [scope.target].filter(scope.includes);
  const args = patternArgs([input]);
  const offset = input.offset ?? 0;
  const limit = input.head_limit === 0 ? MAX_LIMIT : Math.min(input.head_limit ?? DEFAULT_LIMIT, MAX_LIMIT);
  if (candidates?.length === 0) return page([], offset, limit);

  // Lines of context make sense only around lines.
  const { output_mode: mode = input['-A'] || input['-B'] || input['-C'] ? 'content' : 'files_with_matches' } = input;
  if (mode === 'count') {
    const { stdout } = await ripgrep(['--count', '--with-filename', ...args, ...targets(scope, candidates)], context);
    const rows = [...stdout.matchAll(/([^\0]*)\0(\d+)\r?\n/gy)]
      .filter(([, file = '']) => scope.includes(file))
      .map(([, file = '', count]) => `${pathFrom(file, context.cwd)}:${count}`);
    return page(rows.sort(), offset, limit, ` of ${rows.length}`);
  }
  const linesIn = async (files: string[], count: number): Promise<Hit[]> =>
    matchingLines({ input, args, files, count }, context);
  if (mode === 'content') {
    const hits = await linesIn(candidates ?? (await matchingFiles(args, scope, context)), offset + limit + 1);
    return page(groupedRows(hits, offset, input, context.cwd), offset, limit);
  }
  const files = await matchingFiles(args, scope, context, candidates);
  if (input.output_mode === undefined && offset === 0 && files.length <= FEW.files) {
    const hits = await linesIn(files, FEW.lines + 1);
    const isFew =
      hits.length <= Math.min(FEW.lines, limit) && hits.map(({ text }) => text).join('').length <= FEW.chars;
    if (isFew) return page(groupedRows(hits, 0, input, context.cwd), 0, limit);
  }
  return page(
    files.map((file) => pathFrom(file, context.cwd)),
    offset,
    limit,
    ` of ${files.length}`,
  );
}

/** Searches of the same files share one pass over them. Each then looks only at the files that the pass found. */
export function grepMany(inputs: GrepInput[], context: ToolContext): Promise<(string | ToolOutput)[]> {
  const keyOf = (input: GrepInput): string =>
    JSON.stringify([input.path, input.glob, input.type, !input['-i'], !input.multiline, seeksCr(input)]);
  const passes = new Map([...Map.groupBy(inputs, keyOf)].map(([key, group]) => [key, sharedPass(group, context)]));
  return Promise.all(
    inputs.map(async (input) =>
      grep(input, context, await passes.get(keyOf(input))).catch((error: unknown) => ({
        content: messageOf(error),
        isError: true,
      })),
    ),
  );
}

async function sharedPass(group: GrepInput[], context: ToolContext): Promise<string[] | undefined> {
  const [first, second] = group;
  if (!first || !second) return undefined;
  try {
    const scope = await grepScope(first, context);
    // Joined patterns would number their back-references wrongly, so only the default engine may take them.
    const files = scope.isFile ? [] : await matchingFiles(['--engine=default', ...patternArgs(group)], scope, context);
    return files.length <= MAX_SHARED_FILES && !files.some(isMisnamed) ? files : undefined;
  } catch {
    // One pattern is bad, or needs the other regex engine. Each search now runs, and fails, by itself.
    return undefined;
  }
}

function grepScope({ path, glob = '', type }: GrepInput, context: ToolContext): Promise<SearchScope> {
  // Several globs come apart at commas outside braces, and at spaces before a * or !.
  const globs = glob.split(/,\s*(?![^{]*\})|\s+(?=[*!])/).filter(Boolean);
  return scopeOf({ path, globs, type }, context);
}

function patternArgs(group: GrepInput[]): string[] {
  return [
    ...(group.some(seeksCr) ? [] : ['--crlf']),
    ...(group[0]?.['-i'] ? ['--ignore-case'] : []),
    ...(group[0]?.multiline ? ['--multiline', '--multiline-dotall'] : []),
    ...group.flatMap((input) => ['--regexp', regexOf(input)]),
  ];
}

/** With --crlf a carriage return is part of the line break, and no pattern may match it. */
function seeksCr({ pattern }: GrepInput): boolean {
  return /\r|\\r|\\x0d/i.test(pattern.replaceAll(/\\\\|\[\^[^\]]*\]/g, ''));
}

/** A line break in a pattern also matches CRLF, and a NUL is spelled out, since no argument can hold one. */
function regexOf({ pattern, multiline }: GrepInput): string {
  const spelled = pattern.replaceAll('\0', String.raw`\x00`);
  if (!multiline) return spelled;
  return spelled.replaceAll(/\\.|\[(?:\\.|[^\\\]])*\]|\n/gs, (token) =>
    token === '\n' || token === '\\n' ? String.raw`(?:\r?\n)` : token,
  );
}

function targets(scope: SearchScope, candidates?: string[]): string[] {
  return candidates ? ['--', ...candidates] : [...scope.args, '--', scope.target];
}

async function matchingFiles(
  args: string[],
  scope: SearchScope,
  context: ToolContext,
  candidates?: string[],
): Promise<string[]> {
  const output = await ripgrep(['--files-with-matches', ...args, ...targets(scope, candidates)], context);
  if (output.truncated) throw new Error('Too many files match to list. Narrow the pattern or path.');
  return pathsIn(output).filter(scope.includes).sort();
}

function page(rows: string[], offset: number, limit: number, total = ''): string {
  if (rows.length === 0)
    return 'No matches. Soft links, ignored and binary files are left out, unless path names them.';
  if (offset >= rows.length) return `Offset ${offset} is past the end. There are ${rows.length} results.`;
  let chars = 0;
  const shown = rows.slice(offset, offset + limit).filter((row) => (chars += row.length + 1) <= MAX_CHARS);
  const next = offset + shown.length;
  if (next < rows.length) shown.push(`[Results ${offset + 1} to ${next}${total}. For more, use offset ${next}.]`);
  return shown.join('\n').toWellFormed();
}
