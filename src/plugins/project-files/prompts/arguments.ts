import { shellQuote } from '../../../lib/bash/quote.ts';

const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?!\w)|\{(\w+)\}|([A-Za-z_]\w*))/g;
const PRICE = /^\$\d+(\.\d\d|,\d{3})(?!\d)/;
/** Text that means only itself to a shell, in or out of quotes. */
const INERT = /^[\p{L}\p{N}_./:@%+=,-]+$/u;
/** Past one of these, counting quotes no longer tells how the shell reads what follows. */
const NESTED_SYNTAX = /[`#]|\$[({['"]|<<|\(\(|\[\[/;

/** What stands for a placeholder: its text, and that text as separate words. */
interface Value {
  text: string;
  words: string[];
}

/** Fills the placeholders of a stored prompt. What is put in is never looked at again. */
export class Arguments {
  /** Whether any placeholder has taken an argument. */
  used = false;
  readonly #line: string;
  readonly #words: string[];
  readonly #names: string[];
  readonly #variables: Map<string, string>;

  constructor(line: string, names: string[] = [], variables: Record<string, string> = {}) {
    this.#line = line;
    this.#words = (line.match(/"[^"]*"(?!\S)|'[^']*'(?!\S)|\S+/g) ?? []).map((word) =>
      word.replace(/^(["'])(.*)\1$/s, '$2'),
    );
    this.#names = names;
    this.#variables = new Map(Object.entries(variables));
  }

  fillText(template: string): string {
    return this.#fill(template, ({ text }) => text);
  }

  /** Each value is quoted to fit its place, so that it stays text. */
  fillCommand(template: string): string {
    return this.#fill(template, ({ text, words }, before) => {
      if (words.join(' ') === text && words.every((word) => INERT.test(word))) return text;
      const quote = openQuote(before);
      if (quote === undefined) {
        throw new Error(`${text} cannot be passed safely to "${template}". Use only letters, digits and ./:@%+=,-_`);
      }
      return quote === '' ? shellQuote(...words) : `${quote}${shellQuote(text)}${quote}`;
    });
  }

  #fill(template: string, render: (value: Value, before: string) => string): string {
    return template.replaceAll(
      PLACEHOLDER,
      (match, escape: string, indexed?: string, short?: string, braced?: string, bare?: string, offset = 0) => {
        const key = indexed ?? short ?? braced ?? bare ?? '';
        const isArgument = /^(\d+|ARGUMENTS)$/.test(key) || this.#names.includes(key);
        if (escape) return isArgument ? match.slice(1) : match;
        if (PRICE.test(template.slice(Number(offset)))) return match;
        const value = isArgument ? this.#argument(key) : single(this.#variables.get(key));
        return value ? render(value, template.slice(0, Number(offset))) : match;
      },
    );
  }

  /** A number past the last word is left as it is, since it may be a price. */
  #argument(key: string): Value | undefined {
    const value =
      key === 'ARGUMENTS'
        ? { text: this.#line, words: this.#words }
        : single(this.#names.includes(key) ? (this.#words[this.#names.indexOf(key)] ?? '') : this.#words[Number(key)]);
    this.used ||= value !== undefined;
    return value;
  }
}

function single(text: string | undefined): Value | undefined {
  return text === undefined ? undefined : { text, words: text === '' ? [] : [text] };
}

/** The quote that is open at the end of some shell text: '' for none, or undefined where that cannot be told. */
function openQuote(before: string): string | undefined {
  const syntax = before.replaceAll(/\$\{\w+\}/g, 'x');
  if (NESTED_SYNTAX.test(syntax) || /[$\\]$/.test(syntax)) return undefined;
  let quote = '';
  for (let at = 0; at < syntax.length; at++) {
    const char = syntax.charAt(at);
    if (char === '\\' && quote !== "'") at++;
    else if (char === quote) quote = '';
    else if (quote === '' && (char === '"' || char === "'")) quote = char;
  }
  return quote;
}
