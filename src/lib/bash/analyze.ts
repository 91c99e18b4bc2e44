import { forEachChild, parse, type Command, type Redirect, type SyntaxNode } from 'unbash';
import { evaluatesValue, holdsCode, isOpaque, takesName, variableSetBy } from './hazards.ts';
import { launchOf } from './launchers.ts';
import { plainWord, toWord, type ShellWord } from './words.ts';

/** All that a command line may do, as far as its text tells. */
export interface ShellLine {
  source: string;
  /** Each simple command, wherever it stands, with the assignments before it that could change what it does. */
  commands: ShellWord[][];
  /** Those commands without their assignments, and the ones that they start, as `sudo rm x` starts `rm x`. */
  reached: ShellWord[][];
  /** The files that it redirects from and to. */
  redirects: { target: ShellWord; writes: boolean }[];
  /** Whether it may run code that its text does not show, or could not be parsed. */
  opaque: boolean;
  /** Whether it treats a value as arithmetic or as a variable's name. Bash runs the substitutions in such a value. */
  evaluatesValues: boolean;
}

/** In characters. Text that is nested or launched is read again, and counts again. */
const MAX_WORK = 2_000_000;
const MAX_COMMANDS = 10_000;
const MAX_LAUNCH_DEPTH = 8;

/** Variables that change no program's choice of what to run or load. */
const HARMLESS_VARIABLE =
  /^([a-z][a-z\d]*|CI|NODE_ENV|NO_COLOR|FORCE_COLOR|LANG|LC_\w+|TZ|DEBUG|RUST_(LOG|BACKTRACE))$/;

/** The rules, undo and the folding of output each ask about the same line in turn. */
let lastLine: ShellLine | undefined;

export function analyzeShell(source: string): Readonly<ShellLine> {
  return (lastLine = lastLine?.source === source ? lastLine : analyze(source));
}

function analyze(source: string): ShellLine {
  const line: ShellLine = { source, commands: [], reached: [], redirects: [], opaque: false, evaluatesValues: false };

  let work = 0;
  let hasCodeAsText = false;

  function spend(characters: number): void {
    work += characters;
    if (work > MAX_WORK || line.reached.length > MAX_COMMANDS) throw new RangeError('The command is too large.');
  }

  function readScript(text: string, depth: number): void {
    spend(text.length);
    if (text.includes('\0')) line.opaque = true;
    visit(parse(text), depth);
  }

  function visit(node: SyntaxNode, depth: number): void {
    if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') spend(node.text.length);
    if (isOpaque(node)) line.opaque = true;
    if (evaluatesValue(node)) line.evaluatesValues = true;
    if (holdsCode(node)) hasCodeAsText = true;
    if (node.type === 'Command') addCommand(node, depth);
    if (node.type === 'Redirect') addRedirect(node);
    const variable = variableSetBy(node);
    if (variable !== undefined && !HARMLESS_VARIABLE.test(variable)) line.commands.push([plainWord(`${variable}=`)]);
    forEachChild(node, (child) => visit(child, depth));
  }

  function addCommand({ name, prefix, args }: Command, depth: number): void {
    const assignments = prefix
      .filter((part) => part.type === 'Assignment')
      .filter((part) => !HARMLESS_VARIABLE.test(part.name));
    const words = name === undefined ? [] : [name, ...args].map(toWord);
    if (assignments.length + words.length > 0) line.commands.push([...assignments.map(toWord), ...words]);
    if (words.length > 0) reach(words, depth);
  }

  function reach(words: ShellWord[], depth: number): void {
    line.reached.push(words);
    spend(words.length * 2);
    if (depth > MAX_LAUNCH_DEPTH) return void (line.opaque = true);
    const { commands = [], scripts = [], hidden } = launchOf(words);
    if (hidden || scripts.some((script) => script.dynamic)) line.opaque = true;
    if (takesName(words)) line.evaluatesValues = true;
    for (const command of commands) if (command.length > 0) reach(command, depth + 1);
    for (const script of scripts) readScript(script.value, depth + 1);
  }

  function addRedirect({ operator, target }: Redirect): void {
    if (target === undefined) return void (line.opaque = true);
    const isDescriptor = operator.endsWith('&') && /^(\d+-?|-)$/.test(target.text);
    const isPipe = target.parts?.length === 1 && target.parts[0]?.type === 'ProcessSubstitution';
    // Bash expands the word after `>&` a second time.
    if (operator === '>&' && !isDescriptor) line.evaluatesValues = true;
    if (!isDescriptor && !isPipe) line.redirects.push({ target: toWord(target), writes: operator.includes('>') });
  }

  try {
    readScript(source, 0);
  } catch {
    // The line is past a limit, or nested deeper than the stack.
    line.opaque = true;
  }
  if (hasCodeAsText && line.evaluatesValues) line.opaque = true;
  return line;
}
