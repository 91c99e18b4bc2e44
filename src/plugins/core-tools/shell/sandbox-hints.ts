import path from 'node:path';
import type { PermissionLevel } from '../../../sdk/index.ts';
import { isPlaceholder } from '../../../sdk/placeholder.ts';

interface Hint {
  sign: RegExp;
  text: string;
  /** The one confinement that it is about, if not both. */
  level?: PermissionLevel;
}

const WAY_OUT = 'If the task needs it, run bash with dangerouslyDisableSandbox, which asks the user.';
const REFUSED_FILE =
  /read-only file system|EROFS|resource busy|EBUSY|operation not permitted|permission denied|EACCES|is a directory|EISDIR/i;
/** Worth a hint even when the command went on and succeeded, as `git push -u` does. */
const SURELY_REFUSED = /: (Read-only file system|Device or resource busy)$/m;

const HINTS: Hint[] = [
  {
    sign: REFUSED_FILE,
    level: 'read-only',
    text: 'This ran in the read-only sandbox, where nothing can be written and denied paths cannot be read.',
  },
  {
    sign: REFUSED_FILE,
    level: 'workspace-write',
    text: `This ran in the sandbox, where only the workspace and $TMPDIR can be written, config files and git hooks are protected, and denied paths cannot be read. ${WAY_OUT}`,
  },
  {
    sign: /could not write config file/,
    level: 'workspace-write',
    text: "git's config is protected, so no remote, upstream or setting was saved, though the rest may have worked. Name the remote and branch in each command, or use git -c.",
  },
  {
    sign: /^error: open\(.*\): Permission denied$/m,
    text: "git cannot read a file that a rule denies. Name the other files, or leave it out with ':!<path>'.",
  },
  {
    sign: /'\.' already exists and is not an empty|(current|target) directory.* is not empty|files that could conflict/i,
    level: 'workspace-write',
    text: "The sandbox keeps a few placeholder folders in the project's root. If the project is otherwise empty, give the folder as a plain dot. Or use a subfolder, then move its files up.",
  },
  {
    sign: /could not resolve host|EAI_AGAIN|ENETUNREACH|network is unreachable|name resolution/i,
    text: `The sandbox reaches the network only through its HTTP proxy ($HTTPS_PROXY). ${WAY_OUT}`,
  },
  {
    sign: /gpg failed to sign|failed to write commit object|connect to the docker|ssh-agent|authentication agent/i,
    text: `The sandbox hides signing keys, and sockets such as Docker's and the SSH agent's. ${WAY_OUT}`,
  },
  {
    sign: /\bE401\b|ENEEDAUTH|ERR_PNPM_FETCH_401/,
    text: 'The sandbox sees ~/.npmrc without its tokens, unless the user adds the allow rule Read(~/.npmrc).',
  },
  {
    sign: /[ '"]\/tmp\/\S{1,200}: No such file/,
    level: 'workspace-write',
    text: "The sandbox has a /tmp of its own, which other tools see as $TMPDIR. read_file reads the machine's.",
  },
];

/** The system's errors do not mention the sandbox, so this does where a command's output may come from it. */
export function sandboxHints(output: string, failed: boolean, confinement: PermissionLevel, root: string): string[] {
  if (confinement === 'danger-full-access') return [];
  const isBlocked = failed || SURELY_REFUSED.test(output);
  const hints = HINTS.filter(
    ({ sign, level = confinement }) => isBlocked && level === confinement && sign.test(output),
  );
  // Of the placeholders, only this one is a folder where a file is expected.
  const namesPlaceholder = output.includes('.mcp.json') && isPlaceholder(path.join(root, '.mcp.json'));
  return [
    ...hints.map(({ text }) => text),
    ...(namesPlaceholder
      ? ['.mcp.json is no part of the project: the sandbox holds that name with an empty folder.']
      : []),
  ];
}
