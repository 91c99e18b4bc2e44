// What keeps a repository's own config from starting a program when claw runs git there, outside the sandbox.
import type { Workspace } from '../../sdk/index.ts';
import { withoutCredentials, type Environment } from '../processes/environment.ts';

/** The settings with a fixed name that can run a program, each with a value that runs none. */
export const SAFE_SETTINGS: Readonly<Record<string, string>> = {
  'core.fsmonitor': '',
  'core.hooksPath': '/dev/null',
  'core.alternateRefsCommand': 'true',
  'diff.submodule': 'short',
  'status.submoduleSummary': 'false',
  'submodule.recurse': 'false',
  'log.showSignature': 'false',
  'gpg.program': 'false',
  'gpg.x509.program': 'false',
  'gpg.ssh.program': 'false',
};

/** Filters, drivers and hooks have names of the config's own choosing, so git is asked for the keys that match this. */
export const PROGRAM_KEYS: string = String.raw`^(filter\..*\.(clean|smudge|process|required)|diff\..*\.(textconv|command)|merge\..*\.driver|hook\..*\.command)$`;

export function gitEnvironment(workspace: Workspace): Environment {
  // GIT_CONFIG would make `git config` list another config than the next command obeys.
  const { GIT_CONFIG: _unset, ...env } = withoutCredentials(workspace.env);
  return env;
}
