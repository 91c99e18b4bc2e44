import { ExitError } from '@oclif/core/errors';
import * as z from 'zod';
import { messageOf } from '../../sdk/errors.ts';
import { nearest } from '../../sdk/nearest.ts';
import { plainText } from '../../sdk/plain-text.ts';
import { EXIT_CODES } from '../frontends/exit-codes.ts';
import { commandLoaders, type CommandClass } from './command-table.ts';
import { loadOclifConfig } from './oclif-config.ts';
import { route } from './route.ts';
import { UsageError } from './usage-error.ts';

export async function main(argv: string[]): Promise<void> {
  try {
    await dispatch(argv);
  } catch (error) {
    if (error instanceof ExitError) {
      process.exitCode = error.oclif.exit;
      return;
    }
    console.error(process.env.CLAW_DEBUG ? error : `claw: ${plainText(messageOf(error))}`);
    process.exitCode = error instanceof UsageError ? error.exitCode : EXIT_CODES.error;
  }
}

async function dispatch(argv: string[]): Promise<void> {
  const target = route(argv, [...commandLoaders.keys()]);
  const load = target.help ? undefined : commandLoaders.get(target.id);
  if (target.help || load === undefined) return (await import('./help.ts')).showHelp(target.id);

  const [config, Command] = await Promise.all([loadOclifConfig(), load()]);
  Command.id = target.id;
  try {
    // `Command.run` would load oclif's config a second time.
    await new Command(target.argv, config).run();
  } catch (error) {
    throw error instanceof Error && 'parse' in error ? explainParseError(error, Command) : error;
  }
}

function explainParseError(error: Error, Command: CommandClass): UsageError {
  const help = `Run "claw ${Command.id.replace(':', ' ')} --help" for the usage.`;
  const flag = z
    .object({ flags: z.array(z.string()) })
    .safeParse(error)
    .data?.flags[0]?.replace(/=.*/s, '');
  if (flag === undefined) return new UsageError(`${error.message.replace(/\s*See more help.*/s, '')}\n${help}`);
  const known = Object.keys(Command.flags ?? {}).map((name) => `--${name}`);
  const guess = nearest(flag, known);
  return new UsageError(`${flag} is not a flag. ${guess === undefined ? help : `Did you mean ${guess}?`}`);
}
