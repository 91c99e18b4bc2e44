export interface ShellCommand {
  words: string[];
  /** It is one reading of another command's arguments, as `a.js` is of `npx -y prettier a.js`. */
  isGuess?: boolean;
  /** Its pipeline runs text that it does not show, as `cat a.sh | sh` does. */
  isOpaque?: boolean;
}

export const SHELL: RegExp = /(^|\/)(\.|source|(ba|z|da|k)?sh)$/;
/** The file that follows one of these is code, whatever its name. */
export const INTERPRETER: RegExp = /(^|\/)(\.|source|(ba|z|da|k)?sh|node|bun|deno|tsx|python[\d.]*|ruby|perl|php)$/;
/** These run the first script among their arguments too. */
const RUNNER =
  /(^|\/)(ts-node|jiti|zx|nodemon|fish|pwsh|java|lua|g?awk|jq|go|uv|pipx|poetry|pipenv|pdm|hatch|pixi|npm|pnpm|yarn|bundle|mise)$/;
const SUBCOMMAND = /^(run|exec|watch|--)$/;
/** An option whose value a program loads, as `eslint --config` does. */
const LOADING_OPTION = /^--(config|require|import|preload|(experimental-)?loader|plugin|script)(=|$)/;
/** With these, an interpreter only checks a file's syntax. */
const SYNTAX_CHECK = /(^|\/)(node (--check|-c)|(ba|z|da|k)?sh -n|ruby -c|php -l)$/;
const VARIABLE = /^\$[^/]*$/;

/**
 * The positions of the arguments that a command runs. It only reads the others, as `prettier --check a.js` does.
 * `namesScript` tells whether the word at a position is a file that could be run.
 */
export function runArguments(words: string[], namesScript: (at: number) => boolean): number[] {
  const isRunner = (word: string): boolean => INTERPRETER.test(word) || RUNNER.test(word);
  const [program = ''] = words;
  const positions: number[] = [];
  let awaitsScript = isRunner(program) || VARIABLE.test(program);
  for (const [at, word] of words.entries()) {
    const previous = words[at - 1];
    if (previous === undefined) continue;
    const isValue = /^-[^=]*$/.test(previous);
    const isLoaded = isValue && (LOADING_OPTION.test(previous) || (awaitsScript && previous === '-r'));
    if (SYNTAX_CHECK.test(`${previous} ${word}`)) {
      awaitsScript = false;
    } else if (isLoaded || LOADING_OPTION.test(word) || (awaitsScript && word.startsWith('-'))) {
      positions.push(at);
    } else if (awaitsScript && namesScript(at)) {
      positions.push(at);
      awaitsScript = isRunner(word);
    } else if (isRunner(word) && word !== '.') {
      awaitsScript = true;
    } else if (previous === '-m' || !(isValue || SUBCOMMAND.test(word) || VARIABLE.test(word))) {
      awaitsScript = false;
    }
  }
  return positions;
}
