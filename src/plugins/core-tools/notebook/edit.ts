// Edits go into the JSON text itself, so that every byte of the other cells stays: large numbers, escapes and layout.
import { randomBytes } from 'node:crypto';
import { applyEdits, modify, type FormattingOptions, type JSONPath } from 'jsonc-parser';
import type { Json, JsonObject, ToolContext } from '../../../sdk/index.ts';
import { changeTo, openTarget, type Change } from '../files/change.ts';
import { notFound } from '../files/locate.ts';
import { nameOf, parseNotebook, type Cell, type Notebook } from './format.ts';

interface CellEdit {
  notebook_path: string;
  cell_id?: string;
  new_source?: string;
  cell_type?: 'code' | 'markdown' | 'raw';
  edit_mode?: 'replace' | 'insert' | 'delete';
}

/** Sets a value, or removes it when it is undefined. */
interface Step {
  at: JSONPath;
  value: Json | undefined;
  isArrayInsertion?: boolean;
}

export async function planCellEdit(input: CellEdit, context: ToolContext): Promise<Change> {
  const target = await openTarget(input.notebook_path, context);
  if (!target.stats) throw await notFound(target, context);
  const notebook = parseNotebook(target.text);
  if (!notebook) throw new Error(`${target.name} is not a valid notebook in nbformat 4. Repair it with edit_file.`);
  const { steps, done } = stepsFor(input, notebook);
  const formattingOptions = layoutOf(target.text);
  const text = steps.reduce(
    (json, { at, value, isArrayInsertion }) =>
      applyEdits(json, modify(json, at, value, { formattingOptions, isArrayInsertion })),
    target.text,
  );
  return changeTo(target, text, `${done} in ${target.name}.`, context);
}

function stepsFor(input: CellEdit, { cells, nbformat_minor }: Notebook): { steps: Step[]; done: string } {
  const { cell_id: name, edit_mode: mode = 'replace' } = input;
  if (mode === 'delete') {
    return { steps: [{ at: ['cells', indexOf(cells, name)], value: undefined }], done: `Deleted cell ${name}` };
  }
  if (input.new_source === undefined) throw new Error(`new_source is needed to ${mode} a cell.`);
  const source = input.new_source.toWellFormed().match(/[^\n]*\n|[^\n]+/g) ?? [];
  if (mode === 'insert') {
    const index = name ? indexOf(cells, name) + 1 : 0;
    const type = input.cell_type ?? 'code';
    const id = nbformat_minor >= 5 ? randomBytes(4).toString('hex') : undefined;
    const { execution_count, outputs } = resultFields(type);
    const value = { cell_type: type, execution_count, id, metadata: {}, outputs, source };
    return {
      steps: [{ at: ['cells', index], value, isArrayInsertion: true }],
      done: `Inserted cell ${id ?? `cell-${index}`}`,
    };
  }
  const index = indexOf(cells, name);
  const type = input.cell_type ?? cells[index]?.cell_type;
  const fields = Object.entries({ cell_type: type, ...resultFields(type), source });
  return { steps: fields.map(([key, value]) => ({ at: ['cells', index, key], value })), done: `Replaced cell ${name}` };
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
