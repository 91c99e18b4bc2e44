/** `Tool` or `Tool(specifier)`. */
export interface Rule {
  text: string;
  /** In lower case. It may hold `*`. */
  tool: string;
  /** Absent when the rule covers every call of the tool. */
  specifier?: string;
}

const MAX_LENGTH = 20_000;
/** Text copied from a web page has these, and a deny rule with one would quietly match nothing. */
const NO_BREAK_SPACE = /\u00A0/g;
const DOMAIN = /^domain:\s*(\*|(\*\.)?[\p{L}\p{N}_.-]+|\[[\da-f:.]+\])(:\d{1,5})?$/iu;

/** It throws an error that says what is wrong and how a rule is written. */
export function parseRule(written: string): Rule {
  const text = written.trim();
  const malformed = (cause: string): Error => new Error(`the rule "${text.slice(0, 200)}" is malformed: ${cause}.`);
  if (text.length > MAX_LENGTH) throw malformed(`it is longer than ${MAX_LENGTH} characters`);
  const [, name, inner] = /^([\w*][\w*.-]*) *(?:\((.*)\))?$/s.exec(text.replaceAll(NO_BREAK_SPACE, ' ')) ?? [];
  if (name === undefined) throw malformed('write Tool or Tool(specifier), as in Bash(npm run *) or Read(./.env)');
  const tool = name.toLowerCase();
  const specifier = inner?.trim();
  if (specifier === '') throw malformed(`its parentheses are empty. For every call, write ${name}`);
  if (specifier === undefined || specifier === '*') return { text, tool };
  if (tool === 'webfetch' && !DOMAIN.test(specifier)) throw malformed('write WebFetch(domain:example.com)');
  return { text, tool, specifier };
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
