import type { Plugin } from 'rolldown';

/**
 * proper-lockfile patches `fs` and takes over the signals of the whole process, which claw as a library must not.
 * A lock that a signal leaves behind goes stale by itself.
 */
export const quietLockfile: Plugin = {
  name: 'quiet-lockfile',
  transform: {
    filter: { id: /proper-lockfile\/lib\/\w+\.js$/ },
    handler: (code) =>
      code.replace("require('graceful-fs')", "require('node:fs')").replace("require('signal-exit')", '() => {}'),
  },
};
