import { analyzeShell } from '../../../../lib/bash/analyze.ts';
import { programOf } from '../../../../lib/bash/launchers.ts';
import { outputOf } from '../../../../lib/bash/readers.ts';
import type { ShellWord } from '../../../../lib/bash/words.ts';

/** What a command line tells of its output. */
export interface Purpose {
  /** It prints a file or other data, which is wanted as it is. */
  printsData: boolean;
  /** That data may be any text, so no line of the output is sure to be a runner's. A list of names may not. */
  printsText: boolean;
  /** It may draw for a terminal. */
  runsProgram: boolean;
  /** It tests, builds or installs, so its output is a log. A linter's is not: its warnings are what was asked for. */
  printsLog: boolean;
}

const BUILDER =
  /^(g?make|ninja|cmake|ctest|bazel|mvnw?|gradlew?|sbt|pytest|unittest|tox|nox|jest|vitest|mocha|tape?|ava|rspec|rake|prove|phpunit|bats)$/;
const BUILD_TASK = /^(--)?((run[-_]?)?tests?|build|compile|install|ci|verify)(:[\w:]+|\.(sh|[cm]?[jt]s|py|rb|pl))?$/;
/** With these, a runner prints a manual or a list, and runs nothing. */
const LISTING_ARGUMENT = /^(help|--(help|co|collect-only|list(-?\w+)?))$/i;
/** The end of a URL names no task. */
const DOWNLOADER = /^(curl|wget)$/;
/** These print names and numbers, and none of a file's content. */
const LISTER =
  /^(ls|pwd|wc|du|df|stat|which|date|id|whoami|uname|git (status|branch|rev-parse|ls-files|diff --stat))( |$)/;
/** A runner or its task is named this early, as in `bundle exec rspec` or `npm run test`. */
const NAMING_WORDS = 3;

export function purposeOf(line: string): Purpose {
  const { data = [], unknown = [] } = Object.groupBy(analyzeShell(line).reached, outputOf);
  return {
    printsData: data.length > 0,
    printsText: !data.every(onlyLists),
    runsProgram: unknown.length > 0 || data.length === 0,
    printsLog: unknown.some(printsLog),
  };
}

function onlyLists(words: ShellWord[]): boolean {
  return LISTER.test(words.map(({ value }) => value).join(' '));
}

function printsLog(words: ShellWord[]): boolean {
  if (DOWNLOADER.test(programOf(words[0])) || words.some(({ value }) => LISTING_ARGUMENT.test(value))) return false;
  const names = words.slice(0, NAMING_WORDS).map(programOf);
  return names.some((name) => BUILDER.test(name) || BUILD_TASK.test(name));
}
