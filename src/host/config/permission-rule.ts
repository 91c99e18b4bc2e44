/** `Tool` or `Tool(specifier)`. */
export interface Rule {
  text: string;
  /** In lower case. It may hold `*`. */
  tool: string;
  /** Set when the name stands for a kind of action, whichever tool takes it. */
  kind?: RuleKind;
  /** Absent when the rule covers every call of the tool. */
  specifier?: string;
}

export type RuleKind = 'read' | 'edit' | 'write' | 'search' | 'command' | 'domain';

/** These words are part of the settings' syntax. They also bind the sandbox, and mean the same if no tool has the name. */
const KINDS = new Map<string, RuleKind>([
  ['read', 'read'],
  ['read_file', 'read'],
  ['edit', 'edit'],
  ['edit_file', 'edit'],
  ['write', 'write'],
  ['write_file', 'write'],
  ['multiedit', 'write'],
  ['grep', 'search'],
  ['grep_search', 'search'],
  ['glob', 'search'],
  ['glob_search', 'search'],
  ['bash', 'command'],
  ['webfetch', 'domain'],
]);

const MAX_LENGTH = 20_000;
/** Text copied from a web page has these, and a deny rule with one would quietly match nothing. */
const NO_BREAK_SPACE = /\u00A0/g;
/** A function, because a pattern with Unicode classes takes time to make, and most starts never need it. */
const isDomain = (text: string): boolean =>
  /^domain:\s*(\*|(\*\.)?[\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/iu.test(text);

/** It throws an error that says what is wrong and how a rule is written. */
export function parseRule(written: string): Rule {
  const text = written.trim();
  const malformed = (cause: string): Error => new Error(`the rule "${text.slice(0, 200)}" is malformed: ${cause}.`);
  if (text.length > MAX_LENGTH) throw malformed(`it is longer than ${MAX_LENGTH} characters`);
  const [, name, inner] = /^([\w*][\w*.-]*) *(?:\((.*)\))?$/s.exec(text.replaceAll(NO_BREAK_SPACE, ' ')) ?? [];
  if (name === undefined) throw malformed('write Tool or Tool(specifier), as in Bash(npm run *) or Read(./.env)');
  const tool = name.toLowerCase();
  const kind = KINDS.get(tool);
  const specifier = inner?.trim();
  if (specifier === '') throw malformed(`its parentheses are empty. For every call, write ${name}`);
  if (specifier === undefined || specifier === '*') return { text, tool, kind };
  if (kind === 'domain' && !isDomain(specifier)) throw malformed('write WebFetch(domain:example.com)');
  return { text, tool, kind, specifier };
}

const RULE_IN_LIST = /[\w*][\w*.-]*(?:\((?:[^()]|\([^()]*\))*\))?/g;

/** Splits a list such as `Read,Bash(git log *) Edit`. Text that is not such a list is left whole. */
export function splitRules(text: string): string[] {
  const rules = text.length > MAX_LENGTH ? [] : (text.match(RULE_IN_LIST) ?? []);
  // `Bash git status` is a rule with its parentheses forgotten, and must not become a rule for all of Bash.
  const isToolLike = (rule: string): boolean => /^[A-Z]|_|\(|^bash$/.test(rule);
  const isList = rules.length > 0 && /^[\s,]*$/.test(text.replaceAll(RULE_IN_LIST, ''));
  return isList && (text.includes(',') || rules.every(isToolLike)) ? rules : [text.trim()];
}
