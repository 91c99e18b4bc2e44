import { plainText } from '../../../../sdk/plain-text.ts';
import { accent, dim, yellow } from '../style.ts';
import { asPaste, pastedText } from '../terminal/keyboard.ts';
import type { Screen } from '../terminal/screen.ts';
import { fit } from '../text.ts';
import { CURSOR_MARKER, Editor, matchesKey, type AutocompleteProvider, type TUI } from '../toolkit.ts';

/** The editor would turn a tab into spaces, which spoils a pasted Makefile, so it holds this sign instead. */
const TAB_SIGN = '␉';
/** The most that the editor's arrow keys reach. A search reaches the rest. */
const RECALLED_PROMPTS = 100;
const THEME = {
  borderColor: dim,
  selectList: { selectedPrefix: accent, selectedText: accent, description: dim, scrollInfo: dim, noMatch: dim },
};

/** The library's editor, with borders that are left to the composer unless they have lines to count. */
class BareEditor extends Editor {
  protected override renderTopBorder(_width: number, hidden: number): string {
    return `${BORDER}${hidden > 0 ? ` ↑ ${hidden} more ` : ''}`;
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return `${BORDER}${hidden > 0 ? ` ↓ ${hidden} more ` : ''}`;
  }
}
const BORDER = '\0';

/** Where the person writes a prompt. */
export class Composer {
  readonly #editor: Editor;

  constructor(screen: Screen, submit: (text: string) => void) {
    // These two members are all that the editor uses of the library's own renderer.
    const renderer = {
      requestRender: () => screen.draw(),
      terminal: {
        get rows() {
          return screen.height;
        },
      },
    };
    this.#editor = new BareEditor(renderer as TUI, THEME, { autocompleteMaxVisible: 8 });
    this.#editor.focused = true;
    this.#editor.onSubmit = (text) => {
      this.#editor.addToHistory(text);
      if (text !== '') submit(fromEditor(text));
    };
  }

  get text(): string {
    return fromEditor(this.#editor.getExpandedText());
  }

  set text(text: string) {
    this.#editor.setText(toEditor(text));
  }

  get isEmpty(): boolean {
    return this.#editor.getText() === '';
  }

  get isCompleting(): boolean {
    return this.#editor.isShowingAutocomplete();
  }

  /** Puts text before whatever is being written. */
  prepend(text: string): void {
    this.text = this.isEmpty ? text : `${text}\n${this.text}`;
  }

  connect(completion: AutocompleteProvider, pastPrompts: string[]): void {
    this.#editor.setAutocompleteProvider(completion);
    for (const prompt of pastPrompts.slice(-RECALLED_PROMPTS)) this.#editor.addToHistory(toEditor(prompt));
  }

  handleKey(key: string): void {
    const paste = pastedText(key);
    if (paste !== undefined) this.#editor.handleInput(asPaste(toEditor(paste)));
    else if (matchesKey(key, 'ctrl+p')) this.#editor.handleInput('\x1b[A');
    else if (matchesKey(key, 'ctrl+n')) this.#editor.handleInput('\x1b[B');
    else if (!/[\u0080-\u009f]/.test(key)) this.#editor.handleInput(key);
  }

  /** The text between two rules, and below them any completions. */
  rows(width: number, placeholder: string): string[] {
    const style = this.#editor.getLines()[0]?.startsWith('!') ? yellow : dim;
    return this.#editor.render(Math.max(4, width - 2)).map((row, index) => {
      if (row.startsWith(BORDER)) return style(`──${row.slice(BORDER.length)}`.padEnd(width, '─'));
      if (index > 1) return `  ${row}`;
      return accent('❯ ') + (this.isEmpty ? CURSOR_MARKER + dim(fit(placeholder, width - 2)) : row);
    });
  }
}

function toEditor(text: string): string {
  return plainText(text.replaceAll(/\r\n?/g, '\n')).replaceAll('\t', TAB_SIGN);
}

function fromEditor(text: string): string {
  return text.replaceAll(TAB_SIGN, '\t');
}
