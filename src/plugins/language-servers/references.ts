import { coveredBy } from '../../lib/files/path-globs.ts';
import type { ToolContext } from '../../sdk/index.ts';
import { withSymbol } from './locate-symbol.ts';
import { fileOf, locations, splitLines, type Location } from './messages.ts';
import { skippedNote } from './open-mentions.ts';
import type { ProjectFiles } from './project-files.ts';
import { nameOf, oneLine } from './report.ts';
import type { SymbolInput } from './symbol-input.ts';

/** Past this many, references are given by their line numbers alone. */
const MAX_QUOTED = 60;

export function findSymbol(input: SymbolInput, context: ToolContext): Promise<string> {
  return withSymbol(input, context, async ({ name, file, position, definitions, skipped }, client) => {
    const params = { position, context: { includeDeclaration: false } };
    const references = await client.ask('references', file, params, locations);
    const rows = (found: Location[]): string[] => rowsOf(found, client.files, context);
    const heading = references.length === 0 ? 'No references.' : 'References:';
    return ['Definition:', ...rows(definitions), heading, ...rows(references), ...skippedNote(name, skipped)].join(
      '\n',
    );
  });
}

function rowsOf(found: Location[], files: ProjectFiles, { cwd, hiddenPaths }: ToolContext): string[] {
  const isHidden = coveredBy(hiddenPaths);
  const byUri = [...Map.groupBy(found, ({ uri }) => uri)].toSorted(([a], [b]) => a.localeCompare(b));
  return byUri.flatMap(([uri, group]) => {
    const file = fileOf(uri);
    if (file !== undefined && isHidden(file)) return ['(in a file that a rule hides)'];
    const name = file === undefined ? oneLine(uri) : nameOf(file, cwd);
    const numbers = [...new Set(group.map(({ range }) => range.start.line + 1))].toSorted((a, b) => a - b);
    const text = file === undefined || found.length > MAX_QUOTED ? undefined : files.read(file);
    if (text === undefined) return [`${name}:${numbers.join(',')}`];
    const lines = splitLines(text);
    return numbers.map((number) => `${name}:${number}: ${oneLine(lines[number - 1] ?? '')}`);
  });
}
