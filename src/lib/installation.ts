import fs from 'node:fs';
import path from 'node:path';
import packageJson from '../../package.json' with { type: 'json' };
import { lazy } from './async/lazy.ts';

export const VERSION: string = packageJson.version;

/** The package's folder. This file lies two levels below it, both as source and in the bundle. */
export const PACKAGE_ROOT: string = path.resolve(import.meta.dirname, '../..');

/** Differs whenever the code does, as the version need not. Caches are keyed by it. */
export const buildId: () => string = lazy(() => fs.readFileSync(path.join(PACKAGE_ROOT, 'dist/build-id'), 'utf8'));

/** The built form of `<name>.entry.ts`, for a worker or a process to start from. */
export function entryPath(name: string): string {
  return path.join(PACKAGE_ROOT, 'dist', `${name}.cjs`);
}
