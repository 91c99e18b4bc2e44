import { entriesIn } from '../../lib/files/disk.ts';
import type { Workspace } from '../../sdk/index.ts';
import { credentialTest, withheldVariables, withholdVariables, withoutCredentials } from '../processes/environment.ts';
import { programFolders } from '../processes/programs.ts';
import { runToEnd } from '../processes/run-to-end.ts';
import type { Supervisor } from '../processes/supervisor.ts';
import { secretsInEnvironment } from '../secrets/variables.ts';
import { profileArguments, RECORDS_END, RECORDS_START } from './profile-scripts.ts';
import type { LoginShell, Profile } from './profile.ts';

const TIME_LIMIT_MS = 5000;
const MAX_BYTES = 20_000_000;
/** Set while the start-up files run, so that they can skip what is slow. */
const MARK = 'CLAW_READING_PROFILE';
/** These tell of an agent, a terminal or a first place on the PATH that only that shell had. */
const OF_THAT_SHELL =
  /^(SSH_(AUTH_SOCK|AGENT_PID)|GPG_TTY|VIRTUAL_ENV.*|CONDA_(PREFIX.*|SHLVL|DEFAULT_ENV|PROMPT_MODIFIER))$/;

interface ProfileRecord {
  kind: string;
  name: string;
  value: string;
}

/**
 * Runs the person's start-up files, with no terminal and no input, and throws if they do not finish. They run outside
 * the sandbox, so they get neither the project as their folder nor its folders on their PATH.
 */
export async function readProfile(shell: LoginShell, workspace: Workspace, supervisor: Supervisor): Promise<Profile> {
  const env = { ...withoutCredentials(workspace.env), PATH: programFolders(workspace).join(':'), [MARK]: '1' };
  const child = await supervisor.start({ file: shell.program, args: profileArguments(shell), cwd: '/', env });
  const { stdout, failure } = await runToEnd(child, { timeoutMs: TIME_LIMIT_MS, maxBytes: MAX_BYTES });
  // An agent that they started would otherwise be adopted by the person's next terminal, and then end with claw.
  void child.stop();
  const [start, end] = [stdout.indexOf(RECORDS_START), stdout.lastIndexOf(RECORDS_END)];
  if (start === -1 || end === -1)
    throw new Error(`${failure ?? 'The shell ended early.'} Have them skip the cause when ${MARK} is set.`);
  const fields = stdout.slice(start + RECORDS_START.length, end).matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0/gy);
  return profileFrom(Array.from(fields, toRecord), workspace);
}

function toRecord([, kind = '', name = '', value = '']: RegExpExecArray): ProfileRecord {
  if (kind !== 'quoted-alias') return { kind, name, value };
  // Bash 3.2 gives an alias only as `alias name='text'`.
  const quoted = value.slice(value.indexOf('=') + 1).trimEnd();
  return { kind: 'alias', name, value: quoted.replaceAll(/'([^']*)'|\\(')/g, '$1$2') };
}

function profileFrom(records: ProfileRecord[], { env }: Workspace): Profile {
  const variables = records.filter(({ kind }) => kind === 'export' || kind === 'variable');
  const allVariables = { ...env, ...Object.fromEntries(variables.map(({ name, value }) => [name, value])) };
  withholdVariables(allVariables, withheldVariables(env));
  const isCredential = credentialTest(allVariables);
  const isShared = ({ name, value }: ProfileRecord): boolean => !isCredential(name, value);
  const ofKind = (wanted: string): [string, string][] =>
    records.filter((record) => record.kind === wanted && isShared(record)).map(({ name, value }) => [name, value]);

  const own = (env.PATH ?? '').split(':');
  const folders = (ofKind('path')[0]?.[1] ?? '').split(':').filter((folder) => folder.startsWith('/'));
  const path = [...new Set(folders)].filter((folder) => !own.includes(folder));
  const programs = new Set(
    [...own, ...path]
      .filter((folder) => folder.startsWith('/'))
      .flatMap(entriesIn)
      .map(({ name }) => name),
  );
  return {
    path,
    // Bash would pass these over too, but permission rules must not judge `docker` by `docker='sudo docker'`.
    aliases: new Map(ofKind('alias').filter(([name]) => !programs.has(name))),
    functions: new Map(ofKind('function')),
    variables: new Map(
      variables
        .filter(({ name }) => /^[A-Za-z_]\w*$/.test(name) && !OF_THAT_SHELL.test(name))
        .filter((variable) => isShared(variable) && secretsInEnvironment(variable).length === 0)
        .map(({ kind, name, value }) => [name, { value, isExported: kind === 'export' }]),
    ),
  };
}
