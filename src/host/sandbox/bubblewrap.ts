import { isInside, statOf } from '../../lib/files/paths.ts';
import type { Mount } from './mounts.ts';
import type { Overlays } from './overlays.ts';

const ISOLATION = [
  ...['user', 'pid', 'net', 'ipc', 'uts', 'cgroup-try'].map((namespace) => `--unshare-${namespace}`),
  '--die-with-parent',
  // Without this, root could undo the mounts.
  '--cap-drop',
  'ALL',
];

interface Setup {
  cwd: string;
  overlays?: Overlays;
  /** Whether the sandbox's own /dev/shm, which is only memory, can be written. */
  sharedMemory: boolean;
}

/** The arguments of bwrap, up to the program. */
export function bubblewrapArgs(mounts: readonly Mount[], { cwd, overlays, sharedMemory }: Setup): string[] {
  const emptied = sharedMemory ? [] : ['/dev'];

  function emptyFolder(path: string, mode: string): string[] {
    emptied.push(path);
    return ['--perms', mode, '--tmpfs', path];
  }

  function argsOf({ path, access, source = path }: Mount): string[] {
    if (access === 'writable') return ['--bind', source, path];
    if (access === 'read-only') return ['--ro-bind', source, path];
    if (access === 'overlay') return overlays?.argsFor(path) ?? [];
    if (access === 'immovable') return [];
    if (access === 'private') return emptyFolder(path, '0755');
    // These refuse to be read rather than look empty, which git would commit.
    if (!statOf(path)?.isDirectory()) return ['--ro-bind', '/dev/null', path];
    return emptyFolder(
      path,
      mounts.some((other) => other.path !== path && isInside(other.path, path)) ? '0111' : '0000',
    );
  }

  const [top = { path: '/', access: 'read-only' }] = mounts.filter(({ path }) => path === '/');
  // Linux renames no folder that is a mount point anywhere in the sandbox. These mounts then vanish under /dev.
  const immovable = mounts
    .filter(({ access }) => access === 'immovable')
    .flatMap(({ path }, at) => ['--ro-bind', path, `/dev/${at}`, '--tmpfs', `/dev/${at}`]);
  return [
    ISOLATION,
    argsOf(top),
    immovable.length > 0 ? ['--tmpfs', '/dev', ...immovable] : [],
    ['--dev', '/dev', '--proc', '/proc'],
    // The kernel lets root write its settings without any capability.
    ['--ro-bind', '/proc/sys', '/proc/sys'],
    mounts.filter((mount) => mount !== top).flatMap(argsOf),
    emptied.flatMap((path) => ['--remount-ro', path]),
    ['--chdir', cwd, '--'],
  ].flat();
}
