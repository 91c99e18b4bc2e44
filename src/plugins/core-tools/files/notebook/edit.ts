// Edits go into the JSON text itself, so that every byte of the other cells stays: large numbers, escapes and layout.
import { randomBytes } from 'node:crypto';
// The package's main file cannot be bundled.
import {
  applyEdits,
  findNodeAtLocation,
  modify,
  parseTree,
  type FormattingOptions,
} from 'jsonc-parser/lib/esm/main.js';
import { linesOf } from '../../../../lib/text/lines.ts';
import type { JsonObject, ToolContext } from '../../../../sdk/index.ts';
import { changeOf, fileChange, type Change } from '../change.ts';
import { locate, notFound } from '../locate.ts';
import { openTarget, requireSeen } from '../target.ts';
import { nameOf, parseNotebook, type Cell, type Notebook } from './format.ts';

interface CellEdit {
  notebook_path: string;
  cell_id?: string;
  new_source?: string;
  cell_type?: 'code' | 'markdown' | 'raw';
  edit_mode?: 'replace' | 'insert' | 'delete';
}

export async function planCellEdit(input: CellEdit, context: ToolContext): Promise<Change> {
  const target = await openTarget(locate(input.notebook_path, context), context);
  if (!target.stats) throw await notFound(target, context);
  // No match confirms that a cell is the one that was meant.
  await requireSeen(target, context);
  const notebook = parseNotebook(target.text);
  if (!notebook)
    throw new Error(`${target.name} is not a valid notebook in nbformat 4. Repair it by editing its text.`);
  const { text, done } = edited(target.text, notebook, input);
  if (!parseNotebook(text)) throw new Error(`That change would leave ${target.name} invalid, so it was not made.`);
  const files = [fileChange(target, text)];
  if (!renumbers(input, notebook.cells)) return changeOf(files, `${done} in ${target.name}.`, context);
  const change = changeOf(files, `${done} in ${target.name}. Each cell after it has a new number.`, context);
  const cancelsRest = `the cells of ${target.name} were renumbered. Call again, with the new numbers.`;
  return { ...change, apply: () => ({ ...change.apply(), cancelsRest }) };
}

/** Whether the edit moves cells that the model names by their position. */
function renumbers({ cell_id: name, edit_mode: mode = 'replace' }: CellEdit, cells: Cell[]): boolean {
  if (mode === 'replace') return false;
  const moved = cells.slice(name ? indexOf(cells, name) + 1 : 0);
  const isByPosition = Boolean(name) && cells.every(({ id }) => id !== name);
  return moved.some(({ id }) => isByPosition || id === undefined);
}

function edited(text: string, { cells, nbformat_minor }: Notebook, input: CellEdit): { text: string; done: string } {
  const { cell_id: name, edit_mode: mode = 'replace' } = input;
  if (mode === 'delete') return { text: withoutCell(text, indexOf(cells, name)), done: `Deleted cell ${name}` };
  if (input.new_source === undefined) throw new Error(`new_source is needed to ${mode} a cell.`);
  const source = linesOf(input.new_source.toWellFormed());
  const formattingOptions = layoutOf(text);

  if (mode === 'insert') {
    const index = name ? indexOf(cells, name) + 1 : 0;
    const type = input.cell_type ?? 'code';
    const id = nbformat_minor >= 5 ? randomBytes(4).toString('hex') : undefined;
    const { execution_count, outputs } = resultFields(type);
    const cell = { cell_type: type, execution_count, id, metadata: {}, outputs, source };
    const edits = modify(text, ['cells', index], cell, { formattingOptions, isArrayInsertion: true });
    return { text: applyEdits(text, edits), done: `Inserted cell ${id ?? `cell-${index}`}` };
  }
  const index = indexOf(cells, name);
  const type = input.cell_type ?? cells[index]?.cell_type;
  // A field whose value is undefined is removed.
  for (const [key, value] of Object.entries({ cell_type: type, ...resultFields(type), source })) {
    text = applyEdits(text, modify(text, ['cells', index, key], value, { formattingOptions }));
  }
  return { text, done: `Replaced cell ${name}` };
}

/** jsonc-parser's own removal breaks the JSON when the last item touches its closing bracket. */
function withoutCell(text: string, index: number): string {
  const root = parseTree(text);
  const nodes = (root && findNodeAtLocation(root, ['cells'])?.children) ?? [];
  const [previous, cell, next] = [nodes[index - 1], nodes[index], nodes[index + 1]];
  if (!cell) return text;
  if (next) return text.slice(0, cell.offset) + text.slice(next.offset);
  return (
    text.slice(0, previous ? previous.offset + previous.length : cell.offset) + text.slice(cell.offset + cell.length)
  );
}

/** Only a code cell has results, which new source makes stale. Only the other kinds have attachments. */
function resultFields(type: string | undefined): JsonObject {
  return type === 'code'
    ? { execution_count: null, outputs: [], attachments: undefined }
    : { execution_count: undefined, outputs: undefined };
}

function indexOf(cells: Cell[], name: string | undefined): number {
  const names = cells.map(nameOf);
  const index = name && names.includes(name) ? names.indexOf(name) : Number(/^(?:cell-)?(\d+)$/.exec(name ?? '')?.[1]);
  if (index < cells.length) return index;
  const problem = name ? `There is no cell ${name}` : 'cell_id is needed';
  throw new Error(`${problem}. The cells are: ${names.slice(0, 100).join(', ') || 'none'}.`);
}

/** Undefined for a notebook on one line, which then stays on one line. */
function layoutOf(text: string): FormattingOptions | undefined {
  const [, eol, indent] = /^\s*\{(\r?\n)([ \t]+)/.exec(text) ?? [];
  return indent === undefined ? undefined : { eol, insertSpaces: indent[0] === ' ', tabSize: indent.length };
}
