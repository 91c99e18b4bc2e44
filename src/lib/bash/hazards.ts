// The corners of bash in which data becomes code.
import type { SyntaxNode } from 'unbash';
import { programOf } from './launchers.ts';
import type { ShellWord } from './words.ts';

const NAME_TAKERS = /^(let|declare|typeset|local|readonly|export|read|mapfile|readarray|unset|getopts|wait)$/;
const ARITHMETIC_TEST = /^-(eq|ne|lt|le|gt|ge)$/;
/** Bash itself expands or computes what these are set to. */
const EVALUATED_VARIABLE = /^(PS4|BASH_ENV|BASH_(CMDS|ALIASES)|S?RANDOM|OPTIND|HISTCMD)$/;

/** Whether a node may run code that the tree does not show. */
export function isOpaque(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
      return (node.errors?.length ?? 0) > 0;
    case 'CommandExpansion':
    case 'ArithmeticCommandExpansion':
    case 'ProcessSubstitution':
      return node.script === undefined;
    case 'ParameterExpansion':
      return (
        node.operation?.type === 'Unknown' ||
        (node.operation?.type === 'Transform' && node.operation.operand.value === 'P')
      );
    case 'ArithmeticExpansion':
    case 'ArithmeticCommand':
      return (node.type === 'ArithmeticCommand' ? node.body : node.text).includes("'");
    case 'Assignment':
      return EVALUATED_VARIABLE.test(node.name);
    default:
      return false;
  }
}

/** Whether a word keeps a substitution as plain text, which does no harm until something evaluates it. */
export function holdsCode(node: SyntaxNode): boolean {
  const isText =
    node.type === 'Word' ? node.parts === undefined : /^(Literal|SingleQuoted|AnsiCQuoted)$/.test(node.type);
  return isText && 'value' in node && typeof node.value === 'string' && /\$\(|`/.test(node.value);
}

/** Whether a node treats a value as arithmetic or as a variable's name. */
export function evaluatesValue(node: SyntaxNode): boolean {
  const isComputed = (index: { text: string } | undefined): boolean =>
    index !== undefined && !/^[\s\d@*-]*$/.test(index.text);
  switch (node.type) {
    case 'ArithmeticWord':
      return !/^\d+$/.test(node.value);
    case 'ArithmeticCommandExpansion':
    case 'ArrayValue':
      return true;
    case 'ParameterExpansion':
      return node.prefix === '!' || isComputed(node.index);
    case 'Slice':
      return isComputed(node.offset) || isComputed(node.length);
    case 'Assignment':
      return isComputed(node.index);
    case 'TestBinary':
      return ARITHMETIC_TEST.test(node.operator) && (isComputed(node.left) || isComputed(node.right));
    case 'TestUnary':
      return node.operator === '-v' || node.operator === '-R';
    default:
      return false;
  }
}

/** Whether a builtin is given a variable's name that may have a subscript. */
export function takesName([first, ...args]: ShellWord[]): boolean {
  const program = programOf(first);
  const mayBeNameOption = (word: ShellWord | undefined): boolean =>
    word !== undefined && (word.known.startsWith('-v') || (word.dynamic && '-v'.startsWith(word.known)));
  if (program === 'printf') return mayBeNameOption(args[0]);
  if (program === 'test' || program === '[') return args.some(({ value }) => value === '-v');
  return (
    NAME_TAKERS.test(program) &&
    (program === 'let' || args.some(({ known, dynamic }) => /\[|=\(/.test(known) || (dynamic && !known.includes('='))))
  );
}

/** The variable that a loop, a default or a redirect sets, as an assignment would. */
export function variableSetBy(node: SyntaxNode): string | undefined {
  if (node.type === 'For' || node.type === 'Select' || node.type === 'Coproc') return node.name?.value;
  if (node.type === 'FileDescriptorVariable') return node.name;
  return node.type === 'ParameterExpansion' && node.operation?.operator.endsWith('=') ? node.parameter : undefined;
}
