import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { isObject, type JsonObject } from '../../lib/json.ts';

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const FIELD = /^["']?([a-z][\w-]*)["']?[ \t]*:(.*)$/i;
/** An agent's description often holds these unindented, with lines such as `user: …` that are no fields. */
const EXAMPLE = /<example>(?:(?!<example>)[^])*?<\/example>/g;
/** A quoted item, or a run without spaces and commas, except inside `Bash(git add *)` or `*.{ts,tsx}`. */
const LIST_ITEM = /#.*|"[^"\n]*"|'[^'\n]*'|(?:\((?:[^()\n]|\([^()\n]*\))*\)|\{[^{}\n]*\}|[^\s,])+/g;
/** The same, but a glob may hold spaces. */
const GLOB_ITEM = /#.*|-(?= )|"[^"\n]*"|'[^'\n]*'|(?! )(?:\{[^{}\n]*\}|[^\s,]| (?=[^\s#,]))+/g;
/** Claude Code acts on these, and a file may count on them for safety. */
const UNSUPPORTED = ['mcpServers', 'disallowedTools'];
/** What the value of an event, such as `PreToolUse`, holds. */
const HOOK_GROUP = /^\s*[-[][^]*\bhooks["']?\s*:/;
/** These are for people, and nobody expects an effect. */
const DESCRIPTIVE = ['name', 'description', 'license', 'compatibility', 'metadata', 'version', 'author', 'tags'];

/**
 * The fields at the top of a Markdown file. They are meant to be YAML, but people write `description: Use when: x`
 * and `argument-hint: [a] [b]`. So each field is read by itself, as the kind of value that its reader expects.
 */
export class FrontMatter {
  readonly body: string;
  readonly #fields = new Map<string, string[]>();
  /** Each field's name as the file has it. */
  readonly #spellings = new Map<string, string>();
  readonly #asked = new Set<string>();

  constructor(text: string) {
    const opening = OPENING.exec(text);
    const rest = text.slice(opening?.[0].length);
    const closing = opening && CLOSING.exec(rest);
    const head = opening ? rest.slice(0, closing?.index) : '';
    const lines = head.replaceAll(EXAMPLE, (example) => example.replaceAll('\n', ' ')).split('\n');
    const first = lines.find((line) => !/^\s*(#|$)/.test(line));
    // Without a field after it, the opening line is only a horizontal rule.
    const isPresent = first === undefined ? closing !== null : FIELD.test(first.trim());
    if (isPresent && !closing) throw new Error('its front matter never ends. Add a line of "---" after the fields.');
    this.body = (isPresent && closing ? rest.slice(closing.index + closing[0].length) : text).trim();
    if (isPresent) this.#collect(lines, first?.search(/\S/) ?? 0);
  }

  async text(key: string): Promise<string | undefined> {
    const raw = this.#raw(key);
    if (raw === undefined) return undefined;
    const needsYaml = /^[|>]/.test(raw) || (/^["']/.test(raw) && !/^("[^"\\]*"|'[^']*')$/.test(raw));
    const parsed = needsYaml ? await parseYamlString(raw) : undefined;
    return (parsed ?? unquote(raw)).replaceAll(/\s+/g, ' ').trim() || undefined;
  }

  /** A value such as a name, which a comment may follow. */
  word(key: string): string | undefined {
    const uncommented = (this.#raw(key) ?? '').replace(/(^|\s)#.*/s, '');
    return unquote(uncommented.trim()) || undefined;
  }

  /** Undefined stands for the session's. */
  model(): string | undefined {
    const model = this.word('model');
    return model?.toLowerCase() === 'inherit' ? undefined : model;
  }

  flag(key: string): boolean | undefined {
    const word = this.word(key);
    // The usual spellings need no schema, which would load zod at each start.
    if (word === undefined) return undefined;
    if (word === 'true' || word === 'false') return word === 'true';
    const flag = z.stringbool().safeParse(word);
    if (!flag.success) throw new Error(`"${key}" is "${word}". Write true or false.`);
    return flag.data;
  }

  /** Takes a YAML list of either style, or items apart by commas or spaces. */
  list(key: string): string[] | undefined {
    return this.#items(key, LIST_ITEM);
  }

  globs(key: string): string[] | undefined {
    return this.#items(key, GLOB_ITEM);
  }

  /** A field that has fields of its own. Unlike the others, it must be valid YAML. */
  async mapping(key: string): Promise<JsonObject | undefined> {
    if (this.#raw(key) === undefined) return undefined;
    const { parseDocument } = await import('yaml');
    // Text from a web page may be indented with no-break spaces, which YAML would take for part of a name.
    const source = `value:${this.#fields.get(normalKey(key))?.at(-1)}`.replaceAll(/^[ \u00a0-]+/gm, (indent) =>
      indent.replaceAll('\u00a0', ' '),
    );
    const document = parseDocument(source, { prettyErrors: false });
    const [error] = document.errors;
    if (error) throw new Error(`"${key}" is not valid YAML: ${error.message}.`);
    const { value = null } = document.toJS() as JsonObject;
    if (value !== null && !isObject(value)) throw new Error(`"${key}" must hold fields, each on an indented line.`);
    return value ?? undefined;
  }

  /** The fields that were not asked for. One has a warning where its author may count on an effect. */
  unused(): { field: string; warning?: string }[] {
    const known = new Set([...this.#asked, ...DESCRIPTIVE].map(normalKey));
    return [...this.#spellings].flatMap(([key, field]) => {
      if (known.has(key)) return [];
      if (UNSUPPORTED.map(normalKey).includes(key))
        return { field, warning: `has "${field}" in its front matter, which has no effect there in claw.` };
      if (HOOK_GROUP.test(this.#fields.get(key)?.at(-1) ?? ''))
        return { field, warning: `has "${field}" outside "hooks", so its hooks do not run. Indent it under "hooks:".` };
      const meant = [...this.#asked].find((asked) => distance(normalKey(asked), key) === 1);
      return {
        field,
        warning: meant && `has the field "${field}", which claw does not know. Did you mean "${meant}"?`,
      };
    });
  }

  #items(key: string, pattern: RegExp): string[] | undefined {
    const raw = this.#raw(key)?.replace(/^[|>][+-]?\s/, '');
    if (raw === undefined) return undefined;
    const inBrackets = /^\[(.*)\]\s*(#.*)?$/s.exec(raw)?.[1];
    const items = (inBrackets ?? unquote(raw)).match(pattern) ?? [];
    return items.filter((item) => item !== '-' && !item.startsWith('#')).map(unquote);
  }

  #collect(lines: string[], indent: number): void {
    let values: string[] = [];
    for (const line of lines) {
      const [, key, value = ''] = (line.search(/\S/) <= indent && FIELD.exec(line.trim())) || [];
      if (key !== undefined) {
        values = [...(this.#fields.get(normalKey(key)) ?? []).slice(-1), value];
        this.#fields.set(normalKey(key), values);
        this.#spellings.set(normalKey(key), key);
      } else if (!line.startsWith('#')) {
        values.push(`${values.pop() ?? ''}\n${line}`);
      }
    }
  }

  #raw(key: string): string | undefined {
    this.#asked.add(key);
    const [value, again] = this.#fields.get(normalKey(key))?.map((text) => text.trim()) ?? [];
    if (again !== undefined && again !== value) throw new Error(`"${key}" is given twice. Keep one.`);
    return value || undefined;
  }
}

/** `allowed-tools`, `allowed_tools` and `allowedTools` are the same key. */
function normalKey(key: string): string {
  return key.toLowerCase().replaceAll(/[-_]/g, '');
}

function unquote(text: string): string {
  return /^("[^"]*"|'[^']*'|“[^”]*”)$/.test(text) ? text.slice(1, -1) : text;
}

async function parseYamlString(raw: string): Promise<string | undefined> {
  const { parseDocument, isScalar } = await import('yaml');
  const { errors, contents } = parseDocument(raw, { schema: 'failsafe' });
  return errors.length === 0 && isScalar(contents) ? String(contents.value) : undefined;
}
