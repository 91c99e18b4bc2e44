import fs from 'node:fs';
import path from 'node:path';
import { attempt } from '../errors.ts';

/** As many links as Linux follows in one path. */
const MAX_LINKS = 40;

/** A path as a person or the model wrote it, made absolute. Permissions judge this path, so open no other. */
export function resolvePath(written: string, { cwd, home }: { cwd: string; home: string }): string {
  return written === '~' || written.startsWith('~/')
    ? path.resolve(home, `.${written.slice(1)}`)
    : path.resolve(cwd, written);
}

/** Where a write to an absolute path would land. Links are followed even if their target does not exist yet. */
export function realPath(file: string): string {
  let links = 0;
  const follow = (current: string): string => {
    const existing = attempt(() => fs.realpathSync.native(current));
    if (existing !== undefined || path.dirname(current) === current) return existing ?? current;
    const parent = follow(path.dirname(current));
    const entry = path.join(parent, path.basename(current));
    const target = attempt(() => fs.readlinkSync(entry));
    if (target === undefined || ++links > MAX_LINKS) return entry;
    // Not `path.resolve`, which would cancel a `..` against a link before the link is followed.
    return follow(path.isAbsolute(target) ? target : `${parent}${path.sep}${target}`);
  };
  return follow(file);
}

/** Whether `file` is `folder` or lies below it. Both are absolute and normal. */
export function isInside(file: string, folder: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** A folder and its ancestors, outermost first. */
export function foldersDownTo(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [...foldersDownTo(parent), folder];
}

/** What a path leads to, or undefined if it leads nowhere. */
export function statOf(file: string): fs.Stats | undefined {
  return attempt(() => fs.statSync(file, { throwIfNoEntry: false }));
}

/** A path for a person: relative inside the project, and from `~` inside the home folder. */
export function shortPath(file: string, { root, home }: { root: string; home: string }): string {
  if (isInside(file, root) && root !== home) return path.relative(root, file) || '.';
  return isInside(file, home) ? path.join('~', path.relative(home, file)) : file;
}
