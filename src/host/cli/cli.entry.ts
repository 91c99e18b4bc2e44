import { Config } from '@oclif/core/config';
import * as z from 'zod';
import { messageOf } from '../../lib/errors.ts';
import { PACKAGE_ROOT } from '../../lib/installation.ts';
import { nearest } from '../../lib/text/nearest.ts';
import { plainText } from '../../lib/text/plain-text.ts';
import { EXIT_CODES, isReaderGone } from '../frontends/exit.ts';
import { commandLoaders, type CommandClass } from './command-table.ts';
import { isWord, route } from './route.ts';
import { sortArguments } from './sort-arguments.ts';
import { UsageError } from './usage-error.ts';

/** Loading oclif's config would look for its plugins, hooks and themes. claw has none, so only help loads it. */
class UnloadedConfig extends Config {
  override async runHook(): Promise<{ successes: never[]; failures: never[] }> {
    return { successes: [], failures: [] };
  }
}

export async function main(argv: string[]): Promise<void> {
  try {
    await dispatch(argv);
  } catch (error) {
    console.error(process.env.CLAW_DEBUG ? error : `claw: ${plainText(messageOf(error))}`);
    process.exitCode = error instanceof UsageError ? error.exitCode : EXIT_CODES.error;
  }
  // Once nothing is left to do, Node would still take its heap apart, which takes some milliseconds.
  process.once('beforeExit', () => process.exit());
}

async function dispatch(argv: string[]): Promise<void> {
  const target = route(argv, [...commandLoaders.keys()]);
  const load = target.help ? undefined : commandLoaders.get(target.id);
  if (target.help || load === undefined) return (await import('./help.ts')).showHelp(target.id);

  const Command = await load();
  Command.id = target.id;
  // oclif's own listener throws when the terminal has gone, which would end claw before it could wind up.
  process.stdout
    .removeAllListeners('error')
    .on('error', () => {})
    .once('error', reportLostOutput);
  let own = target.argv;
  if (Command.args?.prompt !== undefined) {
    const { flags, words } = sortArguments(own, Command.flags);
    // In `claw --trust mcp list` the words are a command or a typo, as they would be without the flag.
    if (target.isImplied && !own.includes('--') && isWord(words[0] ?? '')) return dispatch([...words, ...flags]);
    own = [...flags, '--', ...words];
  }
  try {
    await new Command(own, new UnloadedConfig({ root: PACKAGE_ROOT })).run();
  } catch (error) {
    throw isParseError(error) ? explainParseError(error, Command) : error;
  }
}

/** oclif marks its own errors, and rewords those of a flag's parser. */
function isParseError(error: unknown): error is Error {
  return error instanceof Error && ('oclif' in error || error.message.startsWith('Parsing --'));
}

function reportLostOutput(error: Error): void {
  if (isReaderGone(error)) return;
  console.error(`claw: The output could not be written (${error.message}).`);
  process.exitCode = EXIT_CODES.error;
}

function explainParseError(error: Error, Command: CommandClass): UsageError {
  const help = `Run "claw ${Command.id.replaceAll(':', ' ')} --help" for the usage.`;
  const flag = z
    .object({ flags: z.array(z.string()) })
    .safeParse(error)
    .data?.flags[0]?.replace(/=.*/s, '');
  if (flag === undefined) return new UsageError(`${error.message.replace(/\s*See more help.*/s, '')}\n${help}`);
  const known = Object.keys(Command.flags ?? {}).map((name) => `--${name}`);
  const guess = nearest(flag, Command.id === 'chat' ? [...known, '--print', '--version'] : known);
  if (Command.id === 'chat' && /^--((in|out)put-format|json-schema)$/.test(flag))
    return new UsageError(`${flag} needs -p.`);
  if (guess === flag) return new UsageError(`${flag} takes nothing beside it.`);
  if (Command.args?.target?.multiple && guess === undefined)
    return new UsageError(`${flag} is not a flag of claw's. Put -- before the server's command.`);
  return new UsageError(`${flag} is not a flag. ${guess === undefined ? help : `Did you mean ${guess}?`}`);
}
