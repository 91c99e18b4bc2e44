import { isPlainText } from '../terminal/keyboard.ts';
import { KeybindingsManager, setKeybindings, TUI_KEYBINDINGS, type Keybinding } from '../toolkit.ts';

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
