import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, namesIn } from '../../../lib/files/disk.ts';
import { realPath, resolvePath } from '../../../lib/files/paths.ts';
import type { ToolContext } from '../../../sdk/index.ts';

export interface Located {
  /** The real path. */
  file: string;
  /** The path to show. */
  name: string;
  stats: fs.Stats | undefined;
}

export function locate(given: string, context: ToolContext): Located {
  const file = realPath(resolvePath(given, context));
  const stats = ifPresent(() => fs.statSync(file));
  return { file, name: pathFrom(file, context.cwd), stats };
}

/** The same for every name of one file, hard links included. */
export function identityOf({ file, stats }: Located): string {
  return stats && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : file;
}

/** A path as the model can give it back: relative inside `folder`, and absolute elsewhere. */
export function pathFrom(file: string, folder: string): string {
  if (file === folder) return '.';
  return file.startsWith(folder + path.sep) ? file.slice(folder.length + 1) : file;
}

export function requireRegular(name: string, stats: fs.Stats): void {
  if (stats.isDirectory()) throw new Error(`${name} is a folder. Name a file in it.`);
  if (!stats.isFile()) throw new Error(`${name} is a pipe, socket or device, which the file tools do not open.`);
}

/** The error for a missing path, with the neighbour that was probably meant. */
export async function notFound({ file, name }: Located, context: ToolContext): Promise<Error> {
  const [{ nearest }, { coveredBy }] = await Promise.all([
    import('../../../lib/text/nearest.ts'),
    import('../../../lib/files/path-globs.ts'),
  ]);
  const isHidden = coveredBy(context.hiddenPaths);
  const folder = path.dirname(file);
  const neighbours = namesIn(folder).filter(
    (other) => other !== path.basename(file) && !isHidden(path.join(folder, other)),
  );
  const meant = nearest(path.basename(file), neighbours);
  const hint = meant ? `Did you mean ${path.join(path.dirname(name), meant)}?` : `Paths start from ${context.cwd}.`;
  return new Error(`${name} does not exist. ${hint}`);
}
