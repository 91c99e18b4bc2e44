import path from 'node:path';
import { statOf } from '../../lib/files/paths.ts';
import type { Workspace } from '../../sdk/index.ts';

export interface ProfileVariable {
  value: string;
  isExported: boolean;
}

/** What the start-up files of the person's shell define. */
export interface Profile {
  /** The folders that they add to claw's PATH. */
  path: string[];
  aliases: Map<string, string>;
  /** Each is a whole definition. */
  functions: Map<string, string>;
  /** Those that claw's environment lacks, less the secret ones. */
  variables: Map<string, ProfileVariable>;
}

export const NO_PROFILE: Profile = { path: [], aliases: new Map(), functions: new Map(), variables: new Map() };

export interface LoginShell {
  kind: 'bash' | 'zsh' | 'fish';
  program: string;
  /** Its start-up files that exist, in the order in which it reads them. */
  files: string[];
}

/** The person's shell, if claw knows its kind and it has start-up files. */
export function findLoginShell({ env, home }: Workspace): LoginShell | undefined {
  const program = env.SHELL ?? '';
  const kind = (['bash', 'zsh', 'fish'] as const).find((name) => path.basename(program).startsWith(name));
  if (kind === undefined || !path.isAbsolute(program)) return undefined;
  const existing = (folder: string, ...names: string[]): string[] =>
    names.map((name) => path.join(folder, name)).filter((file) => statOf(file));
  const files = {
    bash: () => [
      ...existing(home, '.bash_profile', '.bash_login', '.profile').slice(0, 1),
      ...existing(home, '.bashrc'),
    ],
    zsh: () => existing(env.ZDOTDIR || home, '.zshenv', '.zprofile', '.zshrc'),
    fish: () => existing(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'fish'),
  }[kind]();
  return files.length > 0 ? { kind, program, files } : undefined;
}
