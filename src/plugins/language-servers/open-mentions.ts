// Shows a server the files in which it would otherwise miss a symbol's uses.
import type { Client } from './client.ts';
import { isCallable, type Position } from './messages.ts';
import { wordsIn } from './words.ts';

const BATCH_FILES = 25;
const MAX_FILES = 500;
/** clangd can take seconds for each C++ file. */
const MAX_MS = 30_000;

export interface SymbolPlace {
  name: string;
  file: string;
  position: Position;
}

/** Opens the files that hold the name. Resolves to how many were too many, or took too long. */
export async function openMentions(
  symbol: SymbolPlace,
  mentions: string[],
  client: Client,
  signal: AbortSignal,
): Promise<number> {
  const unopened = mentions.filter((file) => !client.isOpen(file));
  if (unopened.length === 0 || !client.spec.language.needsOpenFiles || (await isLocal(symbol, client))) return 0;
  const deadline = performance.now() + MAX_MS;
  for (
    let opened = 0;
    unopened.length > 0 && opened < MAX_FILES && performance.now() < deadline;
    opened += BATCH_FILES
  ) {
    signal.throwIfAborted();
    await client.load(unopened.splice(0, BATCH_FILES));
  }
  return unopened.length;
}

/** The line for a result that may be incomplete, if it may be. */
export function skippedNote(name: string, skipped: number): string[] {
  if (skipped === 0) return [];
  return [
    `The server was not shown ${skipped} more files that hold ${name}, so it may have missed uses. Search for them.`,
  ];
}

/** Such a name, like `i`, is often in most files of a project, and none of the others can mean this one. */
async function isLocal({ name, file, position: { line } }: SymbolPlace, client: Client): Promise<boolean> {
  const symbols = await client.symbolsIn(file).catch(() => []);
  const around = symbols.filter(({ range }) => range.start.line <= line && line <= range.end.line);
  return around.some(isCallable) && !symbols.some((symbol) => wordsIn(symbol.name).includes(name));
}
