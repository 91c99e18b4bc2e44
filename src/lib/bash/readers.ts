// Which commands only read, and which print data. Both go by names, so no permission may rest on them.
import type { ShellLine } from './analyze.ts';
import { programOf } from './launchers.ts';
import type { ShellWord } from './words.ts';

/** These write nothing, whatever their arguments. */
const READERS =
  /^(cat|head|tail|wc|ls|stat|du|df|pwd|cd|echo|printf|[ef]?grep|cut|tr|nl|tac|od|diff|cmp|comm|jq|basename|dirname|realpath|readlink|which|type|test|\[|true|false|:|exit|sleep|wait|seq|date|id|whoami|uname|printenv|ps|(md5|sha\d+)sum)$/;
/** These write, or start a program, only with such an argument. */
const WRITING_ARGUMENT = new Map([
  ['rg', /^--(pre|hostname-bin)/],
  ['find', /^-(delete|exec|ok|fprint|fls)/],
  ['sort', /^(-\w*o|--o|--compress)/],
  ['tree', /^-\w*[oR]/],
]);
const GIT_READERS = /^(status|log|diff|show|blame|grep|shortlog|describe|rev-(parse|list)|ls-(files|tree)|cat-file)$/;
const GIT_LISTS = /^(branch|tag|remote)( (-[arv]+|-l|--list|--all|--show-current))*$|^stash (list|show)\b/;
/** These print next to nothing of their own. */
const HELPERS = /^(cd|echo|printf|test|\[|true|false|:|exit|sleep|wait|xargs|tee|export|set)$/;
/** With no file to read, these only pass on what the command before them printed. */
const PAGERS = /^(cat|head|tail|less|more|bat)$/;
/** These print data, though they can also write. */
const FILTERS =
  /^(sed|g?awk|rg|ag|find|fd|tree|sort|uniq|paste|column|yq|xxd|hexdump|strings|zcat|sqlite3|psql|mysql)$/;
const TEST_RUNS = [
  /^((npx|bunx|pnpm|yarn|bundle exec|(uv|poetry) run|python3? -m) )?(pytest|unittest|tox|jest|vitest|mocha|rspec|phpunit|ctest) /,
  /^((npm|pnpm|yarn|bun)( run)?|cargo|go|deno|dotnet|swift|mix|rake|make|mvnw?|gradlew?) test(:\S+)? /,
  /^node (\S+ )*--test /,
];
/** With these, a test run rewrites its snapshots. */
const UPDATE_ARGUMENT = /^(-u$|(-|test:)[\w:-]*update)/i;
const UPDATE_VARIABLE = /^\w*update\w*=/i;
/** These only start another command, or save its output to a file that they name. */
const WRAPPERS = /^(timeout|time|env|nice|tee)$/;

export function onlyReads({ opaque, evaluatesValues, commands, redirects }: ShellLine): boolean {
  return !opaque && !evaluatesValues && !redirects.some(writesFile) && commands.every(isReader);
}

/** Whether it runs tests, and at most reads besides. Tests are not expected to change the project's files. */
export function onlyTests({ opaque, commands, reached }: ShellLine): boolean {
  if (opaque || commands.flat().some(({ value }) => UPDATE_VARIABLE.test(value))) return false;
  const others = reached.filter((words) => !isReader(words) && !WRAPPERS.test(programOf(words[0])));
  return others.length > 0 && others.every(runsTests);
}

function runsTests([first, ...args]: ShellWord[]): boolean {
  const values = args.map(({ value }) => value);
  const line = `${[programOf(first), ...values].join(' ')} `;
  return TEST_RUNS.some((pattern) => pattern.test(line)) && !values.some((value) => UPDATE_ARGUMENT.test(value));
}

export function writesFile({ target, writes }: ShellLine['redirects'][number]): boolean {
  return writes && !/^\/dev\/(null|stdout|stderr|tty)$/.test(target.value);
}

function isReader([first, ...args]: ShellWord[]): boolean {
  const program = first?.value ?? '';
  if (READERS.test(program)) return true;
  if (args.some(({ dynamic }) => dynamic)) return false;
  if (program === 'git') return gitOnlyReads(args);
  const values = args.map(({ value }) => value);
  if (program === 'sed') return /^-n [\d,$]+p( [^-\s]\S*)*$/.test(values.join(' '));
  const writing = WRITING_ARGUMENT.get(program);
  return writing !== undefined && !values.some((value) => writing.test(value));
}

export function gitOnlyReads(args: ShellWord[]): boolean {
  const values = afterGitOptions(args).map(({ value }) => value);
  if (args.some(({ value }) => /^(-c|-O.*|--output.*|--open-files.*)$/.test(value))) return false;
  return GIT_READERS.test(values[0] ?? '') || GIT_LISTS.test(values.join(' '));
}

export function afterGitOptions(args: ShellWord[]): ShellWord[] {
  const isVerb = ({ value }: ShellWord, at: number): boolean =>
    !value.startsWith('-') && !/^-[cC]$/.test(args[at - 1]?.value ?? '');
  return args.some(isVerb) ? args.slice(args.findIndex(isVerb)) : [];
}

/** What a command prints: files or other data that it was asked for, next to nothing, or who knows what. */
export function outputOf(words: ShellWord[]): 'data' | 'little' | 'unknown' {
  const [program, args] = [programOf(words[0]), words.slice(1)];
  if (HELPERS.test(program)) return 'little';
  if (PAGERS.test(program)) return args.some(({ value }) => !/^(-|\+?\d+$)/.test(value)) ? 'data' : 'little';
  if (program === 'sed' && editsInPlace(args)) return 'little';
  const isData = program === 'git' ? gitOnlyReads(args) : READERS.test(program) || FILTERS.test(program);
  return isData ? 'data' : 'unknown';
}

export function editsInPlace(sedArgs: ShellWord[]): boolean {
  return sedArgs.some(({ value }) => /^(-[a-zA-Z]*i|--in-place)/.test(value));
}
