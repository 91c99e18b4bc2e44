// The parts of the Language Server Protocol that claw reads. Lines and characters count from 0.
import { fileURLToPath, pathToFileURL } from 'node:url';
import * as z from 'zod';
import { realPath } from '../../lib/files/paths.ts';

export function uriOf(file: string): string {
  return pathToFileURL(file).href;
}

/** Undefined for what is no file, such as a class in an archive. */
export function fileOf(uri: string): string | undefined {
  try {
    return realPath(fileURLToPath(uri));
  } catch {
    return undefined;
  }
}

function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
}

const position = z.object({ line: z.int().min(0), character: z.int().min(0) });
const range = z.object({ start: position, end: position });
export type Position = z.output<typeof position>;
export type Range = z.output<typeof range>;

export const initializeResult = z.object({
  capabilities: z.object({
    diagnosticProvider: z.unknown().optional(),
    documentSymbolProvider: z.unknown().optional(),
    executeCommandProvider: z.object({ commands: listOf(z.string()) }).nullish(),
  }),
});

export const registrationParams = z.object({ registrations: listOf(z.object({ method: z.string() })) });
export const configurationParams = z.object({ items: listOf(z.object({ section: z.string().nullish() })) });
export const statusParams = z.object({ quiescent: z.boolean() });

const diagnostic = z.object({
  range,
  severity: z.number().nullish(),
  message: z.string(),
});
export type Diagnostic = z.output<typeof diagnostic>;

export const diagnosticReport = z.object({ items: listOf(diagnostic) });
export const publishedDiagnostics = z.object({
  uri: z.string(),
  version: z.number().nullish(),
  diagnostics: listOf(diagnostic),
});

const tsserverPosition = z
  .object({ line: z.int(), offset: z.int() })
  .transform(({ line, offset }): Position => ({ line: line - 1, character: offset - 1 }));

export const tsserverDiagnostics = z
  .object({
    body: listOf(
      z.object({
        start: tsserverPosition,
        end: tsserverPosition,
        text: z.string(),
        category: z.string(),
      }),
    ),
  })
  .transform(({ body }) =>
    body
      .filter(({ category }) => category === 'error')
      .map(({ start, end, text }): Diagnostic => ({ range: { start, end }, message: text })),
  );

export interface DocumentSymbol {
  name: string;
  kind?: number | undefined;
  range: Range;
  children?: DocumentSymbol[] | null | undefined;
}

const documentSymbol: z.ZodType<DocumentSymbol> = z.union([
  z.object({
    name: z.string(),
    kind: z.number().optional(),
    range,
    children: z.lazy(() => listOf(documentSymbol)).optional(),
  }),
  z
    .object({ name: z.string(), location: z.object({ range }) })
    .transform(({ name, location }) => ({ name, range: location.range })),
]);

/** Methods, constructors and functions. */
const CALLABLE_KINDS: unknown[] = [6, 9, 12];

export function isCallable({ kind }: DocumentSymbol): boolean {
  return CALLABLE_KINDS.includes(kind);
}

/** Without what is local to a function. */
function flattened(symbols: DocumentSymbol[]): DocumentSymbol[] {
  return symbols.flatMap((symbol) => [symbol, ...(isCallable(symbol) ? [] : flattened(symbol.children ?? []))]);
}

export const documentSymbols = listOf(documentSymbol).transform(flattened);

export interface Location {
  uri: string;
  range: Range;
}

const location = z.union([
  z.object({ uri: z.string(), range }),
  z
    .object({ targetUri: z.string(), targetSelectionRange: range })
    .transform((link): Location => ({ uri: link.targetUri, range: link.targetSelectionRange })),
]);

export const locations = z.union([location.transform((one) => [one]), listOf(location)]);

const textEdits = z.array(z.object({ range, newText: z.string() }));

export const workspaceEdit = z
  .object({
    changes: z.record(z.string(), textEdits).nullish(),
    documentChanges: z
      .array(
        z.union([
          z.object({ textDocument: z.object({ uri: z.string() }), edits: textEdits }),
          z.object({ kind: z.string() }),
        ]),
      )
      .nullish(),
  })
  .nullable();

/** The lines as the protocol counts them. */
export function splitLines(text: string): string[] {
  return text.split(/\r\n?|\n/);
}
