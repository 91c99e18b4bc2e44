import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

/**
 * proper-lockfile patches `fs` and takes over the signals of the whole process, which claw as a library must not.
 * A lock that a signal leaves behind goes stale by itself.
 */
export const quietLockfile: Plugin = rewrite('quiet-lockfile', /proper-lockfile\/lib\/\w+\.js$/, {
  "proper-lockfile's graceful-fs": (code) => code.replace("require('graceful-fs')", "require('node:fs')"),
  "proper-lockfile's signal-exit": (code) => code.replace("require('signal-exit')", '() => {}'),
});
