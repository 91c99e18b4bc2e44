import { TREE_VARIABLE } from '../processes/process-tree.ts';

/**
 * A variable or function in bash's own words, which only bash reads again. The script has a character for each byte
 * (latin1), since a value need not be UTF-8.
 */
export interface Declaration {
  kind: 'variable' | 'function';
  name: string;
  script: string;
  isExported: boolean;
}

/** By `keyOf`. */
export type Declarations = Map<string, Declaration>;

/** What a command did to a name. A side is absent where the name was not set. */
export type Change = Pick<Declaration, 'kind' | 'name'> & { before?: Declaration; after?: Declaration };

/** Prints what `parseDeclarations` reads. It starts no process, but in bash 3.2, which prints attributes only by name. */
export const PRINT_DECLARATIONS: string = [
  `if ((BASH_VERSINFO > 3)); then builtin declare -p; else IFS=$' \\n'; builtin declare -p $(builtin compgen -v); IFS=$' \\t\\n'; fi`,
  String.raw`builtin printf '\0'; builtin declare -F; builtin printf '\0'; builtin declare -f; builtin printf '\0'`,
].join('; ');

/** The number of NUL-ended fields that it prints. */
export const DECLARATION_FIELDS = 3;

const VARIABLE =
  /declare -(\S+) ([^\s=]+)(=(?:"(?:\\.|[^"\\])*"|\$'(?:\\.|[^'\\])*'|'[^']*'|\\.|\$(?!')|[^\n"'\\$])*)?\n/gsy;
const FUNCTION_NAME = /^declare -(\S+) (\S+)$/gm;
/** These describe one shell, or change how bash reads the next command. */
const SHELL_VARIABLE = new RegExp(
  `^(_|__claw_.*|BASH(?!_ENV$).*|COMP_.*|DIRSTACK|EPOCH(REALTIME|SECONDS)|E?UID|FUNCNAME|GROUPS|HISTCMD|IFS|LINENO|(OLD)?PWD|OPT(ARG|IND)|PIPESTATUS|POSIXLY_CORRECT|PPID|S?RANDOM|SECONDS|SHELLOPTS|SHLVL|${TREE_VARIABLE})$`,
);

export function keyOf({ kind, name }: Pick<Declaration, 'kind' | 'name'>): string {
  return `${kind} ${name}`;
}

export function parseDeclarations([variables = '', names = '', functions = '']: readonly string[]): Declarations {
  const all = [...parseVariables(variables), ...parseFunctions(names, functions)];
  return new Map(all.map((declaration) => [keyOf(declaration), declaration]));
}

function* parseVariables(text: string): Generator<Declaration> {
  for (const [, flags = '', name = '', value = ''] of text.matchAll(VARIABLE)) {
    // Older versions also list what they inherited under a name that they cannot set.
    if (SHELL_VARIABLE.test(name) || /\W/.test(name)) continue;
    // A variable that stayed read-only could never be corrected.
    const script = `declare -${flags.replace('r', '') || '-'} ${name}${value}`;
    yield { kind: 'variable', name, script, isExported: flags.includes('x') };
  }
}

/** Both listings have the same order. A here-document can hold any line, so a body ends only where the next name starts. */
function parseFunctions(names: string, bodies: string): Declaration[] {
  let rest = `\n${bodies}`;
  const functions: Declaration[] = [];
  for (const [, flags = '', name = ''] of [...names.matchAll(FUNCTION_NAME)].toReversed()) {
    const start = rest.lastIndexOf(`\n${name} () \n`);
    if (start === -1) continue;
    // Bash ends the body with a line on its attributes, if it has any.
    const body = rest.slice(start + 1).replace(/\n(declare -f\w+ \S+\n?)?$/, '');
    const isExported = flags.includes('x');
    functions.push({ kind: 'function', name, script: isExported ? `${body}\nexport -f ${name}` : body, isExported });
    rest = rest.slice(0, start);
  }
  return functions.filter(({ name }) => !name.startsWith('__claw_'));
}

export function changesBetween(before: Declarations, after: Declarations): Change[] {
  return [...new Map([...before, ...after])]
    .filter(([key]) => before.get(key)?.script !== after.get(key)?.script)
    .map(([key, { kind, name }]) => ({ kind, name, before: before.get(key), after: after.get(key) }));
}
