import type { Editor } from '../toolkit.ts';

const LEFT = '\x1b[D';
const RIGHT = '\x1b[C';
const BACKSPACE = '\x7f';
const FOLDED_PASTE = /\[paste #\d+[^\]]*\]$/;

/** Readline's Ctrl-T, which the library lacks. The editor's own keys do the work, since they know where characters end. */
export function transpose(editor: Editor): void {
  const { line: row, col } = editor.getCursor();
  const line = editor.getLines()[row] ?? '';
  if (col === 0) return;
  if (col === line.length) editor.handleInput(LEFT);
  const before = line.slice(0, editor.getCursor().col);
  // Deleting a folded paste would discard its text.
  if (before === '' || FOLDED_PASTE.test(before)) return col === line.length ? editor.handleInput(RIGHT) : undefined;
  editor.handleInput(BACKSPACE);
  const moved = before.slice(editor.getCursor().col);
  editor.handleInput(RIGHT);
  editor.insertTextAtCursor(moved);
}
