// The folders that tools fill, known by their names.
import path from 'node:path';

const CACHE = /^(__pycache__|\.(mypy|pytest|ruff)_cache)$/;
const INSTALLED = /^(node_modules|\.venv|\.tox|\.gradle)$/;

/** Its tool sees by itself when it is out of date, so what it holds changes no result. */
export function isToolCache(folder: string): boolean {
  return CACHE.test(path.basename(folder));
}

export function isToolFolder(folder: string): boolean {
  return isToolCache(folder) || INSTALLED.test(path.basename(folder));
}
