import { unlessAborted } from '../../lib/async/abort.ts';
import type { ToolContext } from '../../sdk/index.ts';
import type { Client } from './client.ts';
import { fileOf, locations, splitLines, type Location, type Position } from './messages.ts';
import { openMentions, type SymbolPlace } from './open-mentions.ts';
import { oneLine } from './report.ts';
import { poolOf } from './server-pool.ts';
import type { SymbolInput } from './symbol-input.ts';
import { occurrencesOf, wordsIn } from './words.ts';

const MAX_OCCURRENCES = 50;
const MAX_OPENED = 50;

export interface FoundSymbol extends SymbolPlace {
  definitions: Location[];
  /** The project's files that hold the name, in any meaning. */
  mentions: string[];
  /** How many of those the server may not know. */
  skipped: number;
}

/** Finds the symbol that a tool's input means, and hands it to `work` while the server is reserved. */
export function withSymbol<T>(
  input: SymbolInput,
  { host, signal }: ToolContext,
  work: (symbol: FoundSymbol, client: Client) => Promise<T>,
): Promise<T> {
  const { file, server } = poolOf(host).require(input.path, host);
  const result = server.use(async (client) => work(await locate(input, file, client, signal), client));
  return unlessAborted(result, signal);
}

async function locate(input: SymbolInput, file: string, client: Client, signal: AbortSignal): Promise<FoundSymbol> {
  const text = client.open(file)?.getText();
  if (text === undefined) throw new Error(`${input.path} is binary or over 1 MB, so no language server gets it.`);
  // The `total` of `Cart.total`, `Cart::total` or `total(items)`.
  const name = wordsIn(input.symbol.replace(/(?<=\S)[(<].*/s, '')).at(-1) ?? input.symbol;
  const occurrences = narrowed(occurrencesOf(name, text), name, input).slice(0, MAX_OCCURRENCES);
  if (occurrences.length === 0) throw new Error(`${name} does not occur in ${input.path}. Name a file that has it.`);

  // The definition may be in a file that the server does not know yet.
  const mentions = await client.files.mentioning([name]);
  await client.load([file, ...mentions.slice(0, MAX_OPENED)]);

  const found = await Promise.all(
    occurrences.map(async (position) => ({
      position,
      // Some servers answer with an error for a word in a comment.
      definitions: await client.ask('definition', file, { position }, locations).catch((): Location[] => []),
    })),
  );
  client.connection.closed.throwIfAborted();
  const [first, ...others] = distinct(found.filter(({ definitions }) => definitions.length > 0));
  if (first === undefined) throw new Error(`The language server knows no symbol ${name} there. Use a text search.`);
  if (others.length === 0) {
    const { definitions, position } = first;
    const place = (await placeOfDefinition(name, definitions, mentions, client)) ?? { file, position };
    const skipped = await openMentions({ name, ...place }, mentions, client, signal);
    return { name, mentions, definitions, skipped, ...place };
  }
  const lines = splitLines(text);
  const choices = [first, ...others].map(
    ({ position: { line, character } }) => `line ${line + 1}, column ${character + 1}: ${oneLine(lines[line] ?? '')}`,
  );
  throw new Error(
    `${name} has several meanings in ${input.path}. Give the line and column of one:\n${choices.join('\n')}`,
  );
}

/**
 * Undefined if the project does not hold it. Requests start from there, since from a use TypeScript would only give the
 * import another name, and the occurrence may be a word in a comment.
 */
async function placeOfDefinition(
  name: string,
  definitions: Location[],
  mentions: string[],
  client: Client,
): Promise<Pick<FoundSymbol, 'file' | 'position'> | undefined> {
  for (const { uri, range } of definitions) {
    const file = fileOf(uri) ?? '';
    if (!mentions.includes(file)) continue;
    await client.load([file]);
    // A server that has read the file by itself may have counted its byte order mark.
    const distance = ({ character }: Position): number => Math.abs(character - range.start.character);
    const [position] = occurrencesOf(name, client.files.read(file) ?? '')
      .filter(({ line }) => line === range.start.line)
      .toSorted((a, b) => distance(a) - distance(b));
    if (position) return { file, position };
  }
  return undefined;
}

/** A line or column at which the name does not stand is passed over, since models miscount. */
function narrowed(all: Position[], name: string, { line = 0, column = 0 }: SymbolInput): Position[] {
  const onLine = all.filter((position) => position.line === line - 1);
  const atColumn = onLine.filter(({ character }) => character < column && column <= character + name.length);
  return [atColumn, onLine].find((positions) => positions.length > 0) ?? all;
}

/** One occurrence for each meaning. Two have the same if they share a definition. */
function distinct<Found extends Pick<FoundSymbol, 'definitions'>>(all: Found[]): Found[] {
  const seen = new Set<string>();
  return all.filter(({ definitions }) => {
    const keys = definitions.map(({ uri, range }) => JSON.stringify([uri, range.start]));
    const isNew = !keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isNew;
  });
}
