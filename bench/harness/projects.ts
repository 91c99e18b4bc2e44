// Generated source files for the workloads.
import path from 'node:path';
import { times } from './numbers.ts';
import { writeFile } from './scratch.ts';
import { commitAll, sh } from './stage.ts';

export function source(id: number, lines: number): string {
  return times(lines, (line) => `export const value_${id}_${line} = compute(${id}, ${line});\n`).join('');
}

/** The path of a file that `writeTree` makes. */
export function treeFile(id: number): string {
  return `pkg${Math.floor(id / 100)}/file${id}.ts`;
}

export function writeTree(folder: string, files: number, lines: number): void {
  for (let id = 0; id < files; id++) writeFile(path.join(folder, treeFile(id)), source(id, lines));
}

/** Files of 60 lines, all committed. */
export function writeRepository(folder: string, files: number): void {
  writeTree(folder, files, 60);
  commitAll(folder);
  // A repository that is in use has few loose objects, and no writes that wait to be flushed.
  sh(folder, 'git gc -q && sync -f .');
}
