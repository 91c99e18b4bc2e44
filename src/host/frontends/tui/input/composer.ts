import { plainText } from '../../../../lib/text/plain-text.ts';
import { accent, dim, yellow } from '../style.ts';
import { asPaste, pastedText } from '../terminal/keyboard.ts';
import type { Screen } from '../terminal/screen.ts';
import { indented, rule, shellLineOf } from '../text.ts';
import { CURSOR_MARKER, Editor, matchesKey, type AutocompleteProvider, type TUI } from '../toolkit.ts';
import { bindKeys, transpose } from './readline-keys.ts';

/** The editor would turn a tab into spaces, which spoils a pasted Makefile, so it holds this sign instead. */
const TAB_SIGN = '␉';
/** A space before `!` keeps a prompt from being a shell line. The editor would trim it, so it holds this sign instead. */
const SPACE_SIGN = '␣';
/** The editor would take this in pasted text for one of its own marks, and put another paste in its place. */
const PASTE_MARK = '[paste #';
const PASTE_SIGN = `[paste${SPACE_SIGN}#`;
/** The most that the editor's arrow keys reach. A search reaches the rest. */
const RECALLED_PROMPTS = 100;
const PROMPT = accent('❯ ');
const THEME = {
  borderColor: dim,
  selectList: { selectedPrefix: accent, selectedText: accent, description: dim, scrollInfo: dim, noMatch: dim },
};

/** The library's editor, whose borders only count the lines that are out of sight. */
class BareEditor extends Editor {
  protected override renderTopBorder(_width: number, hidden: number): string {
    return hidden > 0 ? `↑ ${hidden} more` : '';
  }

  protected override renderBottomBorder(_width: number, hidden: number): string {
    return hidden > 0 ? dim(`↓ ${hidden} more`) : '';
  }
}

/** Where the person writes a prompt. */
export class Composer {
  readonly #editor: Editor;
  /** The text that the list of completions was made for. */
  #completedText = '';
  /** The editor trims what it submits, which would shift the first line of pasted code against the others. */
  #indent = '';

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
    bindKeys();
    this.#editor = new BareEditor(renderer as TUI, THEME, { autocompleteMaxVisible: 8 });
    this.#editor.focused = true;
    this.#editor.onSubmit = (text) => {
      this.#editor.addToHistory(text);
      if (text !== '') submit(fromEditor(text.includes('\n') ? this.#indent + text : text));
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

  /** What was being written can still be recalled, as a prompt that was sent can. */
  replace(text: string): void {
    this.#editor.addToHistory(this.#editor.getExpandedText());
    this.text = text;
  }

  /** Puts text before whatever is being written. */
  prepend(text: string): void {
    this.text = this.isEmpty ? text : `${text}\n${this.text}`;
  }

  connect(completion: AutocompleteProvider, pastPrompts: string[]): void {
    this.#editor.setAutocompleteProvider({
      ...completion,
      getSuggestions: async (lines, ...rest) => {
        const text = lines.join('\n');
        const suggestions = await completion.getSuggestions(lines, ...rest);
        this.#completedText = text;
        return suggestions;
      },
    });
    for (const prompt of pastPrompts.slice(-RECALLED_PROMPTS)) this.#editor.addToHistory(toEditor(prompt));
  }

  handleKey(key: string): void {
    const paste = pastedText(key);
    // Enter takes the selected completion, which must not be one for text that has changed since.
    const isStale = this.isCompleting && this.#completedText !== this.#editor.getText();
    if (matchesKey(key, 'enter')) {
      if (isStale) this.#closeCompletions();
      this.#indent = /^\n*( *)/.exec(this.#editor.getExpandedText())?.[1] ?? '';
    }
    if (paste !== undefined) this.#paste(paste);
    else if (matchesKey(key, 'ctrl+t')) transpose(this.#editor);
    else if (!/[\u0080-\u009f]/.test(key)) this.#editor.handleInput(key);
    if (this.isCompleting && this.isEmpty) this.#closeCompletions();
  }

  #paste(pasted: string): void {
    const { line, col } = this.#editor.getCursor();
    const lines = this.#editor.getLines();
    const before = [...lines.slice(0, line), lines[line]?.slice(0, col)].join('\n');
    const text = editable(pasted);
    // Only a typed `!` starts a shell line: pasted output, such as git's "! [rejected] a -> b", must not run.
    if (before.trim() === '' && shellLineOf(text.trimStart()) !== undefined) {
      this.#editor.handleInput(asPaste(SPACE_SIGN + text.trimStart()));
      return;
    }
    // The editor would put a space between a word and a paste that starts as a path does.
    const joined = /\w/.test(before.slice(-1)) && /^[/~.]/.test(text) ? 1 : 0;
    this.#editor.insertTextAtCursor(text.slice(0, joined));
    this.#editor.handleInput(asPaste(text.slice(joined)));
  }

  #closeCompletions(): void {
    this.#editor.handleInput('\x1b');
  }

  /** A rule, the text and any completions. There is no rule below: xterm.js loses the cursor when a row below it reflows. */
  rows(width: number, title: string, placeholder: string): string[] {
    if (this.isEmpty) return [dim(rule(title, width)), PROMPT + CURSOR_MARKER + dim(placeholder), ''];
    const [top = '', first = '', ...rest] = this.#editor.render(Math.max(4, width - 2));
    const ruleStyle = shellLineOf(this.#editor.getLines()[0] ?? '') === undefined ? dim : yellow;
    return [ruleStyle(rule(top || title, width)), PROMPT + first, ...indented(rest)];
  }
}

function toEditor(text: string): string {
  return editable(text).replace(/^ (?=!)/, SPACE_SIGN);
}

function editable(text: string): string {
  return plainText(text.replaceAll(/\r\n?/g, '\n')).replaceAll('\t', TAB_SIGN).replaceAll(PASTE_MARK, PASTE_SIGN);
}

function fromEditor(text: string): string {
  return text
    .replace(new RegExp(`^\\s*${SPACE_SIGN}(?=!)`), ' ')
    .replaceAll(TAB_SIGN, '\t')
    .replaceAll(PASTE_SIGN, PASTE_MARK);
}
