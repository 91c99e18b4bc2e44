// The system's errors do not mention the sandbox, so a failed command's result does, where the sandbox was the cause.
import fs from 'node:fs';
import path from 'node:path';
import { permits } from '../../lib/files/disk.ts';
import { coveredBy, splitGlob } from '../../lib/files/path-globs.ts';
import { isInside, realPath, resolvePath, shortPath, statOf } from '../../lib/files/paths.ts';
import { spelledOut } from '../../lib/text/plain-text.ts';
import type { Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';

const READ_ONLY = /read-only file ?system|EROFS/i;
/** What a refused write may look like too: Seatbelt's error, and that of Node's recursive `mkdir`. */
const MAYBE_READ_ONLY = process.platform === 'darwin' ? /not permitted|EPERM/i : /ENOENT.*mkdir/;
const REFUSED = /resource busy|EBUSY|not permitted|EPERM|permission denied|EACCES/i;
const NOT_REPLACED =
  /unable to unlink (?:old )?'(.{1,500})': (?:Device or resource busy|Read-only|Operation not perm)/g;
/** Git drops the system's error when the repository that it pushes to cannot be written. */
const PUSH_NOT_STORED = /unable to create temporary object directory\nTo (?:file:\/\/)?(.{1,500})/;
const MAX_LINES = 20;
const MAX_LINE_CHARS = 2000;
/** From the home folder. Each holds the folders of many programs. */
const SHARED_PARENT = /^(\.config|\.cache|\.local(\/(share|state|lib))?|Library(\/[^/]+)?)$/;

const READ_ONLY_NOTE =
  process.platform === 'linux'
    ? 'This ran in the read-only sandbox, where only $TMPDIR can be written. If the write was a cache or a report, turn that off or point it there, and run it again.'
    : 'This ran in the read-only sandbox, where nothing can be written. If the write was a cache or a report, turn that off, and run it again.';

const HIDDEN_SERVICES: [sign: RegExp, note: string][] = [
  [
    /gpg failed to sign|failed to write commit object|connection to your authentication agent/i,
    'The sandbox hides signing keys and their agents. Do not turn signing off unless the user says so.',
  ],
  [/connect to the docker/i, "The sandbox hides Docker's socket."],
  [
    /\bE401\b|ENEEDAUTH|ERR_PNPM_FETCH_401/,
    'The sandbox sees ~/.npmrc without its tokens, unless a rule allows Read(~/.npmrc).',
  ],
];

export interface Causes {
  notes: string[];
  /** What the person could allow, to let a refused write through. */
  folder?: string;
  /** For the person. */
  warning?: string;
}

/** `workspace.cwd` is where the command started. */
export function findCauses(output: string, boundary: Boundary, workspace: Workspace): Causes {
  const notes = HIDDEN_SERVICES.filter(([sign]) => sign.test(output)).map(([, note]) => note);
  const { writable, shared = [], protectedPaths, protectedGlobs = [], hiddenPaths, readable = [] } = boundary;
  const holds = (folders: string[], file: string): boolean => folders.some((folder) => isInside(file, folder));
  const matchesHidden = coveredBy(hiddenPaths);
  const isHidden = (file: string): boolean => matchesHidden(file) && !holds(readable, file);
  const isFrozen = coveredBy(protectedGlobs);
  const guarded = [...protectedPaths, ...[...hiddenPaths, ...protectedGlobs].map((glob) => splitGlob(glob).base)];
  const name = (file: string): string => shortPath(file, workspace);
  const isReadOnly = (file: string): boolean =>
    !holds(writable, file) && (!holds(shared, file) || holds(protectedPaths, file));

  function refusedWrite(file: string | undefined): Causes {
    if (writable.length === 0) return { notes: [...notes, READ_ONLY_NOTE] };
    const folder = file && folderToOffer(file, workspace.home);
    const mayOffer =
      folder &&
      !isHidden(folder) &&
      !protectedPaths.some((other) => isInside(folder, other) && !isInside(workspace.root, other));
    const note = `The sandbox cannot write ${file ? name(file) : 'there'}, which is outside the workspace.`;
    return { notes: [...notes, note], folder: mayOffer ? folder : undefined };
  }

  const stale = Array.from(output.matchAll(NOT_REPLACED), ([, file]) => spelledOut(file ?? '')).slice(0, MAX_LINES);
  if (stale.length > 0) {
    const warning = `A deny rule kept git from replacing ${stale.join(', ')}, so the checkout is not whole. A commit of what is there now would revert the incoming change.`;
    return { notes: [...notes, `${warning} Do not commit it, and tell the user.`], warning };
  }

  const address = PUSH_NOT_STORED.exec(output)?.[1];
  const remote = address && realPath(resolvePath(address, workspace));
  if (remote && statOf(remote)?.isDirectory() && isReadOnly(remote)) return refusedWrite(remote);

  const lines = output.split('\n');
  const refusals = [...lines.keys()]
    .filter((at) =>
      [READ_ONLY, MAYBE_READ_ONLY, REFUSED].some((sign) => sign.test(lines[at]?.slice(0, MAX_LINE_CHARS) ?? '')),
    )
    .slice(-MAX_LINES);
  for (const at of refusals) {
    const line = lines[at]?.slice(0, MAX_LINE_CHARS) ?? '';
    const named = pathsIn(line, workspace);
    const hidden = named.find(isHidden);
    if (hidden) return { notes: [...notes, `${name(hidden)} is denied, so the sandbox hides it.`] };
    const isGuarded = (file: string): boolean =>
      isFrozen(file) ||
      (/busy/i.test(line) && guarded.some((other) => isInside(other, file) && holds(writable, other))) ||
      protectedPaths.some((other) => isInside(file, other) && holds(writable, other));
    const frozen = named.find(isGuarded);
    if (frozen)
      return {
        notes: [...notes, `${name(frozen)} is or holds a path that a rule protects, so the sandbox left it as it was.`],
      };
    if (!READ_ONLY.test(line) && !MAYBE_READ_ONLY.test(line)) continue;
    // Some programs name the path a few lines before the cause.
    const before = lines.slice(Math.max(0, at - 4), at).toReversed();
    const file = [...named, ...before.flatMap((other) => pathsIn(other, workspace))].find(isReadOnly);
    if (!file && !READ_ONLY.test(line)) continue;
    return refusedWrite(file);
  }
  return { notes };
}

/** The words of a message that may be paths, last first, since a message starts with the program's own. */
function pathsIn(line: string, from: Workspace): string[] {
  const words = line.slice(0, MAX_LINE_CHARS).matchAll(/(?<![\w/])['"`‘]([^'"`’]+)['"`’]|[^\s'"`‘’:,;()[\]]+/g);
  return Array.from(words, ([word, quoted]) => realPath(resolvePath(quoted ?? word, from))).toReversed();
}

/** A program's own folder in the home folder, or else the nearest one that exists. */
function folderToOffer(file: string, home: string): string | undefined {
  const isFolder = (other: string): boolean => statOf(other)?.isDirectory() === true;
  const relative = (other: string): string => path.relative(home, other);
  const isOwnFolder = (other: string): boolean =>
    /^(\.[^/.][^/]*)$/.test(relative(other)) || SHARED_PARENT.test(relative(path.dirname(other)));
  const chain = file.split('/').map((_, at, names) => names.slice(0, names.length - at).join('/') || '/');
  const existing = chain.find(isFolder) ?? '/';
  const folder = chain.find(isOwnFolder) ?? existing;
  // An absent path may be meant as a file, as `~/.toolrc` is.
  const mayBeFile =
    folder === file && !isFolder(file) && (statOf(file) !== undefined || /.\.|rc$/.test(path.basename(file)));
  const isTooWide = isInside(home, folder) || SHARED_PARENT.test(relative(folder));
  return mayBeFile || isTooWide || !permits(fs.constants.W_OK, existing) ? undefined : folder;
}
