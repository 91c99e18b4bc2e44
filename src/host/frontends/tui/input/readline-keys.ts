import { isPlainText } from '../terminal/keyboard.ts';
import { KeybindingsManager, setKeybindings, TUI_KEYBINDINGS, type Editor, type Keybinding } from '../toolkit.ts';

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

class Keybindings extends KeybindingsManager {
  /** The editor tries each key against some forty bindings, none of which is plain text. */
  override matches(key: string, binding: Keybinding): boolean {
    return !isPlainText(key) && super.matches(key, binding);
  }
}

/** Gives the library's editors the readline keys that they lack. */
export function bindKeys(): void {
  const bindings = new Keybindings(TUI_KEYBINDINGS, {
    'tui.editor.cursorUp': ['up', 'ctrl+p'],
    'tui.editor.cursorDown': ['down', 'ctrl+n'],
    'tui.select.up': ['up', 'ctrl+p'],
    'tui.select.down': ['down', 'ctrl+n'],
  });
  setKeybindings(bindings);
}
