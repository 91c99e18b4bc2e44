// Reads shell text, a hook's line and a script alike, into the commands that it may run.
import { forEachChild, parse, type Command as CommandNode, type SyntaxNode } from 'unbash';
import { launchOf } from '../../../lib/bash/launchers.ts';
import { plainWord, toWord } from '../../../lib/bash/words.ts';
import { scriptMentions } from './imports.ts';
import { INTERPRETER, SHELL, type ShellCommand } from './run-arguments.ts';

const MAX_DEPTH = 8;
/** In characters. A function is read again at each call, and a command for each value of its variables. */
const MAX_WORK = 500_000;
/** A longer value is a text and names no file. */
const MAX_VALUE = 2000;
/** Of one command, whose variables may each hold several values. */
const MAX_READINGS = 100;

const VARIABLE = /\$(\w+|[@*])|\$\{(\w+|[@*])(?:\[[^\]]*\])?(?::?[-=]([^{}]*))?\}/g;
const CODE_OPTION = /^(-[cepE]|--eval|--print)$/;
const INFO_FLAG = /^(-[vV]|--version|--help)$/;

/** The values that each variable has been given so far. A value is a list of words, as an array is. */
type Variables = Map<string, string[][]>;

/** A pipeline or a single command, with all that is nested in it. */
interface Pipeline {
  commands: ShellCommand[];
  /** The files and the text that flow into it. */
  files: string[];
  texts: string[];
  /** The programs in it that run what flows in. */
  readers: string[];
}

const newPipeline = (): Pipeline => ({ commands: [], files: [], texts: [], readers: [] });

/** Every branch counts, and a variable stands for each value that the text gives it. */
export function commandsIn(source: string): ShellCommand[] {
  const found: ShellCommand[] = [];
  const variables: Variables = new Map();
  const functions = new Map<string, SyntaxNode>();
  let depth = 0;
  let work = 0;

  function spend(characters: number): void {
    work += characters;
    if (work > MAX_WORK) throw new RangeError('The script is too large.');
  }

  function nested(read: () => void): void {
    if (depth >= MAX_DEPTH) return;
    depth++;
    read();
    depth--;
  }

  function assign(name: string, values: string[][]): void {
    const all = new Map([...values, ...(variables.get(name) ?? [])].map((value) => [value.join('\0'), value]));
    const short = [...all].flatMap(([text, value]) => (text.length <= MAX_VALUE ? [value] : []));
    variables.set(name, short.slice(0, MAX_READINGS));
  }

  function visit(node: SyntaxNode, outer?: Pipeline): void {
    spend(1);
    const isBroken = node.type === 'Script' && (node.errors?.length ?? 0) > 0;
    const pipeline =
      outer ?? (isBroken || /^(Pipeline|Command|Redirected)$/.test(node.type) ? newPipeline() : undefined);
    if (isBroken) pipeline?.readers.push('sh');
    if (node.type === 'Function') functions.set(node.name.value, node.body);
    if (node.type === 'Assignment') {
      const { value } = node;
      const words = value.type === 'Word' ? [value.value] : value.elements.map((element) => element.value);
      assign(node.name, readingsOf(words, variables));
    }
    if (node.type === 'For') {
      const items = (node.wordlist ?? []).flatMap(({ value }) => readingsOf([value], variables).flat());
      assign(
        node.name.value,
        items.map((item) => [item]),
      );
    }
    if (node.type === 'Redirect' && node.operator === '<' && node.target) {
      pipeline?.files.push(...readingsOf([node.target.value], variables).flat());
    }
    if (node.type === 'HereDoc' && node.body) pipeline?.texts.push(node.body.text);
    if (node.type === 'HereString' && node.target) pipeline?.texts.push(node.target.value);
    forEachChild(node, (child) => visit(child, pipeline));
    if (node.type === 'Command' && pipeline)
      for (const words of readingsOf(wordsOf(node), variables)) reach(words, pipeline);
    if (pipeline && pipeline !== outer) finish(pipeline);
  }

  function reach(words: string[], pipeline: Pipeline, isGuess = false): void {
    const [program = '', ...args] = words;
    spend(words.join(' ').length);
    const command = { words, isGuess };
    found.push(command);
    pipeline.commands.push(command);
    if (program === 'cat') pipeline.files.push(...args.filter((word) => !word.startsWith('-')));

    const { commands = [], scripts = [], hidden } = launchOf(words.map(plainWord));
    const isForeign = INTERPRETER.test(program) && !SHELL.test(program);
    const readsInput = isForeign && args.every((word) => word.startsWith('-') && !INFO_FLAG.test(word));
    if (hidden || readsInput || scripts.some(({ value }) => /^(\$\(|`)/.test(value))) pipeline.readers.push(program);
    if (isForeign) for (const [at, word] of args.entries()) if (CODE_OPTION.test(word)) readCode(program, args[at + 1]);
    nested(() => {
      for (const inner of commands)
        reach(
          inner.map(({ value }) => value),
          pipeline,
          true,
        );
      for (const script of scripts) visit(parse(script.value), pipeline);
      const body = functions.get(program);
      if (body === undefined) return;
      // A function that calls itself is read once.
      functions.delete(program);
      call(body, args);
      functions.set(program, body);
    });
  }

  function call(body: SyntaxNode, args: string[]): void {
    const given = [['@', args], ['*', args], ...args.map((word, at) => [`${at + 1}`, [word]] as const)] as const;
    const before = given.map(([name]) => [name, variables.get(name) ?? []] as const);
    for (const [name, words] of given) variables.set(name, [[...words]]);
    visit(body);
    for (const [name, values] of before) variables.set(name, values);
  }

  function readCode(program: string, code = ''): void {
    if (SHELL.test(program)) nested(() => visit(parse(code)));
    else found.push(...scriptMentions(code).map((file) => ({ words: [program, file] })));
  }

  function finish({ commands, files, texts, readers }: Pipeline): void {
    if (readers.length === 0) return;
    for (const command of commands) command.isOpaque = true;
    found.push(...files.map((file) => ({ words: ['source', file] })));
    for (const reader of new Set(readers)) for (const text of texts) readCode(reader, text);
  }

  try {
    visit(parse(source));
    return found;
  } catch {
    // It is past the limit, or nested deeper than the stack. Any script that it mentions may then be one that it runs.
    return [...found, ...scriptMentions(source).map((file) => ({ words: ['source', file] }))];
  }
}

function wordsOf({ name, args }: CommandNode): string[] {
  return name === undefined ? [] : [name, ...args].map((word) => toWord(word).value);
}

/** The ways to fill in the variables of some words. One with no known value stays as it is written. */
function readingsOf(words: string[], variables: Variables): string[][] {
  let readings: string[][] = [[]];
  for (const word of words) {
    const forms = formsOf(word, variables);
    const starts = readings.slice(0, Math.ceil(MAX_READINGS / forms.length));
    readings = starts.flatMap((start) => forms.map((form) => start.concat(form)));
  }
  return readings;
}

function formsOf(word: string, variables: Variables): string[][] {
  let forms = [word];
  for (const [text, bare, braced, fallback] of word.matchAll(VARIABLE)) {
    const known = variables.get(bare ?? braced ?? '') ?? [];
    const values = [...(known.length > 0 ? known : [[text]]), ...(fallback ? [[fallback]] : [])];
    // A value with spaces is one file name or a command with its arguments, depending on the quotes.
    if (text === word)
      return values.flatMap((value) =>
        /^[^$`]* [^$`]*$/.test(value[0] ?? '') ? [value, value.join(' ').split(/ +/)] : [value],
      );
    forms = forms
      .flatMap((form) => values.map((value) => form.replace(text, () => value.join(' '))))
      .slice(0, MAX_READINGS);
  }
  return forms.map((form) => [form]);
}
