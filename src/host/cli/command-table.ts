import type { Command, Config } from '@oclif/core';

export type CommandClass = (new (argv: string[], config: Config) => Command) &
  Pick<typeof Command, 'id' | 'flags' | 'args'>;

/** `plugins/install.ts` is the command `plugins:install`, and `plugins/index.ts` is `plugins`. */
function byCommandId<T>(files: Record<string, T>): Map<string, T> {
  const idOf = (file: string): string => file.replaceAll(/^.*\/commands\/|(\/index)?\.ts$/g, '').replaceAll('/', ':');
  return new Map(Object.entries(files).map(([file, value]) => [idOf(file), value]));
}

/** The build turns the glob into an explicit table, and a command's code loads only when it runs. */
export const commandLoaders: Map<string, () => Promise<CommandClass>> = byCommandId(
  import.meta.glob<CommandClass>('./commands/**/*.ts', { import: 'default' }),
);
