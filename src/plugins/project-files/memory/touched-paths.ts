import path from 'node:path';
import { isInside, resolvePath, statOf } from '../../../lib/files/paths.ts';
import { pathFields, textsIn } from '../../../lib/schema/field-paths.ts';
import type { HookedCall, Workspace } from '../../../sdk/index.ts';

/** The start of a command line says where it works. The rest is mostly a document or a message. */
const MAX_COMMAND_CHARS = 2000;
const MAX_FOLDERS = 8;
const WORD = /"([^"\n]*)"|'([^'\n]*)'|[^\s;&|()<>'"`=]+/g;
const CHANGES_FOLDER = /^(cd|pushd|-C)$/;

export interface TouchedPath {
  path: string;
  /** The innermost folder whose instructions it calls for. */
  folder: string;
}

/** The paths in the project that a call reads or writes. `shellFolders` are those in which a command began and ended. */
export function touchedBy(call: HookedCall, workspace: Workspace, shellFolders: () => string[]): TouchedPath[] {
  const { access, input } = call;
  const files = textsIn(input, pathFields(access)).map((name) => touchedFile(resolvePath(name, workspace)));
  const command = access.sandboxed ? input[access.command ?? 'command'] : undefined;
  const named = typeof command === 'string' ? namedIn(command, shellFolders(), workspace.home) : [];
  return [...files, ...named].filter((touched) => isInside(touched.path, workspace.root));
}

function touchedFile(file: string): TouchedPath {
  return { path: file, folder: path.dirname(file) };
}

/** It reads words and not syntax, so that no command waits for the parser. A wrong guess costs only some instructions. */
function namedIn(command: string, shellFolders: string[], home: string): TouchedPath[] {
  const words = Array.from(
    command.slice(0, MAX_COMMAND_CHARS).matchAll(WORD),
    (match) => match[1] ?? match[2] ?? match[0],
  );
  const folders = new Set(shellFolders);
  const named: TouchedPath[] = [];
  for (const [at, word] of words.entries()) {
    const isEntered = CHANGES_FOLDER.test(words[at - 1] ?? '');
    // The `test` of `npm test` names no folder.
    if (!isEntered && !/[./]/.test(word)) continue;
    const withoutGlob = word.replace(/[^/]*[*?[{].*/, '');
    for (const file of [...folders].map((cwd) => resolvePath(withoutGlob, { cwd, home }))) {
      const stats = statOf(file);
      if (stats) named.push(stats.isDirectory() ? { path: file, folder: file } : touchedFile(file));
      if (isEntered && stats?.isDirectory() && folders.size < MAX_FOLDERS) folders.add(file);
    }
  }
  return [...shellFolders.map((folder) => ({ path: folder, folder })), ...named];
}
