// grep and diff answer "no" with the exit code 1. This tells that from a failure elsewhere in the line.
import { parse, type Command, type Statement, type SyntaxNode } from 'unbash';
import { analyzeShell } from './analyze.ts';
import { programOf } from './launchers.ts';
import { afterGitOptions } from './readers.ts';
import { toWord, type ShellWord } from './words.ts';

export type NegativeResult = 'no match' | 'they differ';

/** `diagnosed` is a command that would have said so if it had failed. */
type Source = NegativeResult | 'diagnosed' | 'unknown';

const SEARCH = /^(([zx]|bz)?[ef]?grep|rg|ag|ack|pgrep)$/;
const COMPARISON = /^(z?diff|z?cmp|colordiff)$/;
/** When one of these fails, it prints a line that starts with its name, or with the shell's. */
const DIAGNOSING =
  /^(cd|pushd|popd|pwd|echo|printf|true|:|export|set|ls|cat|head|tail|wc|sort|uniq|cut|tr|sed|find|mkdir)$/;
/** With these, the shell may end early, a pipeline may take any part's status, or a name may mean something else. */
const CHANGES_FLOW = /^(set|shopt|exit|exec|trap|source|\.|eval|alias)$/;

/** For a line that exited with 1 and printed `output`: what that means, or nothing if it may be a real failure. */
export function negativeResults(source: string, output: string): NegativeResult[] {
  const line = analyzeShell(source);
  if (line.opaque) return [];
  const programs = new Set(line.reached.map(([first]) => programOf(first)));
  const complainers = Array.from(output.matchAll(/^(?:\/[\w/.-]*\/)?(\w+): /gm), ([, name = '']) => name);
  if (complainers.some((name) => name === 'bash' || (programs.has(name) && DIAGNOSING.test(name)))) return [];

  const anyMayDecide = programs.values().some((name) => CHANGES_FLOW.test(name));
  const sources = new Set(sourcesOf(parse(source), anyMayDecide));
  return sources.has('unknown') ? [] : [...sources].filter((it) => it === 'no match' || it === 'they differ');
}

/** Each command whose 1 could be the node's status. */
function sourcesOf(node: SyntaxNode, anyMayDecide: boolean): Source[] {
  const ofAll = (nodes: readonly SyntaxNode[]): Source[] => nodes.flatMap((part) => sourcesOf(part, anyMayDecide));
  const ofLast = (nodes: readonly SyntaxNode[]): Source[] => ofAll(anyMayDecide ? nodes : nodes.slice(-1));
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return node.commands.some(definesFunction) ? ['unknown'] : ofLast(node.commands);
    case 'Statement':
      return ofAll([node.command]);
    case 'AndOr':
      return ofAll(node.commands);
    case 'Pipeline':
      return node.prefixes.some(({ type }) => type === 'Negation') ? ['unknown'] : ofLast(node.commands);
    case 'Subshell':
    case 'BraceGroup':
    case 'For':
      return ofAll([node.body]);
    case 'Command':
      return [sourceOf(node)];
    default:
      return ['unknown'];
  }
}

function definesFunction({ command }: Statement): boolean {
  return command.type === 'Function';
}

function sourceOf({ name, args, redirects }: Command): Source {
  if (name === undefined) return 'unknown';
  const words = [name, ...args].map(toWord);
  const hidesErrors = redirects.some(
    ({ operator, descriptor }) =>
      operator.startsWith('&') || (descriptor !== undefined && !operator.startsWith('<') && operator !== '>&'),
  );
  // The shell itself exits with 1 when it cannot open a file.
  if (hidesErrors && redirects.some(({ operator }) => operator === '<')) return 'unknown';
  return resultOf(words) ?? (DIAGNOSING.test(programOf(words[0])) && !hidesErrors ? 'diagnosed' : 'unknown');
}

function resultOf([first, ...rest]: ShellWord[]): NegativeResult | undefined {
  const program = programOf(first);
  if (SEARCH.test(program)) return 'no match';
  if (COMPARISON.test(program)) return 'they differ';
  if (program === 'command' || program === 'env') return resultOf(rest.filter(({ value }) => !/^\w+=/.test(value)));
  if (program === 'timeout') return resultOf(rest.slice(1));
  if (program !== 'git') return undefined;
  const [subcommand = '', ...args] = afterGitOptions(rest).map(({ value }) => value);
  if (subcommand === 'grep') return 'no match';
  const answers = args.some((arg) => /^--(exit-code|quiet|no-index)$/.test(arg)) && !args.includes('--check');
  return answers && /^diff(-|$)/.test(subcommand) ? 'they differ' : undefined;
}
