import { TextDocument, type TextEdit } from 'vscode-languageserver-textdocument';
import { someOf } from '../../lib/text/strings.ts';
import { textOf, type ToolContext, type ToolOutput } from '../../sdk/index.ts';
import type { Client } from './client.ts';
import { withSymbol, type FoundSymbol } from './locate-symbol.ts';
import { fileOf, workspaceEdit } from './messages.ts';
import { skippedNote } from './open-mentions.ts';
import { nameOf } from './report.ts';
import type { SymbolInput } from './symbol-input.ts';
import { occurrencesOf } from './words.ts';

/** As many as one edit can change. */
const MAX_FILES = 500;
const MAX_NAMED = 20;

type RenameInput = SymbolInput & { new_name: string };

interface RenamePlan {
  /** Each file's whole text, so the edit fails if the file has changed since. */
  edits: { path: string; old_string: string; new_string: string }[];
  summary: string;
}

/** The edit tool does the writing, so its rules, hooks, approval and undo apply, and all files change or none. */
export async function renameSymbol(input: RenameInput, context: ToolContext): Promise<ToolOutput> {
  const { edits, summary } = await withSymbol(input, context, (symbol, client) =>
    planRename(symbol, input.new_name, client, context),
  );
  const { content, isError, views } = await context.host.tools.call('edit_file', { edits }, context.signal);
  return { content: isError ? `Nothing was renamed. ${textOf(content)}` : summary, isError, details: views };
}

async function planRename(
  symbol: FoundSymbol,
  newName: string,
  client: Client,
  { cwd }: ToolContext,
): Promise<RenamePlan> {
  if (newName === symbol.name) throw new Error(`It is named ${newName} already.`);
  let changes = await requestRename(symbol, newName, client);
  if (changes.size > MAX_FILES) throw new Error(`That would change ${changes.size} files. The limit is ${MAX_FILES}.`);
  // Only in a file that it got from claw are the server's positions sure to fit the text.
  const unopened = [...changes.keys()].filter((file) => !client.isOpen(file));
  await client.load(unopened);
  if (unopened.length > 0) changes = await requestRename(symbol, newName, client);

  const renamed = new Map<string, string>();
  const edits = [...changes].map(([file, textEdits]) => {
    const document = client.isOpen(file) ? client.open(file) : undefined;
    if (!document) throw new Error(`Nothing was renamed, since ${nameOf(file, cwd)} is denied, binary or over 1 MB.`);
    const text = TextDocument.applyEdits(document, textEdits);
    renamed.set(file, text);
    return { path: nameOf(file, cwd), old_string: document.getText(), new_string: text };
  });
  const left = symbol.mentions
    .filter((file) => !renamed.has(file) || occurrencesOf(symbol.name, renamed.get(file) ?? '').length > 0)
    .map((file) => nameOf(file, cwd));
  const names = edits.map(({ path }) => path).toSorted();
  const summary = [
    `Renamed ${symbol.name} to ${newName} in ${someOf(names, MAX_NAMED)}.`,
    ...(left.length > 0 ? [`The word ${symbol.name} is still in ${someOf(left, MAX_NAMED)}.`] : []),
    ...skippedNote(symbol.name, symbol.skipped),
  ];
  return { edits: edits.filter((edit) => edit.old_string !== edit.new_string), summary: summary.join('\n') };
}

async function requestRename(
  { file, position }: FoundSymbol,
  newName: string,
  client: Client,
): Promise<Map<string, TextEdit[]>> {
  const edit = await client.ask('rename', file, { position, newName }, workspaceEdit);
  const listed = Object.entries(edit?.changes ?? {}).map(([uri, edits]) => ({ textDocument: { uri }, edits }));
  const changes = new Map<string, TextEdit[]>();
  for (const change of edit?.documentChanges ?? listed) {
    const changed = 'edits' in change ? fileOf(change.textDocument.uri) : undefined;
    if (changed === undefined || !('edits' in change))
      throw new Error('Nothing was renamed, since files would have to be moved or made. Edit them instead.');
    if (change.edits.length > 0) changes.set(changed, [...(changes.get(changed) ?? []), ...change.edits]);
  }
  if (changes.size === 0) throw new Error("The language server cannot rename this. It may be a library's symbol.");
  return changes;
}
