// Lets a lone TypeScript or JavaScript file load with no build and nothing installed.
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire, registerHooks, stripTypeScriptTypes, type ResolveHookSync } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import vm from 'node:vm';
import { codeOf } from '../../../lib/errors.ts';
import { realPath } from '../../../lib/files/paths.ts';
import { PACKAGE_ROOT } from '../../../lib/installation.ts';
import type { FileDigests } from '../../../sdk/index.ts';
import type * as Compiler from './transform-types.ts';

export interface ModuleSource {
  format: 'module' | 'commonjs' | 'json';
  /** Without types. */
  source: string;
}

export interface ModuleHookOptions {
  /** Sources, by URL, to use in place of what is on disk. */
  snapshot?: Record<string, ModuleSource>;
  /** A listed file that is read from disk loads only with this content. */
  trusted?: FileDigests;
  /** Told of each of the plugin's own files as it is read from disk. */
  onRead?(url: string, text: string, module: ModuleSource): void;
  /** Told of each file that loads from a dependency. */
  onDependency?(url: string): void;
}

const CLAW_URL = pathToFileURL(path.join(PACKAGE_ROOT, 'package.json')).href;
const CLAW_CODE = ['dist/', 'bin/'].map((folder) => new URL(folder, CLAW_URL).href);

/** For the thread that calls it. */
export function installModuleHooks(options: ModuleHookOptions = {}): void {
  const { snapshot = {}, trusted = {}, onRead, onDependency } = options;
  const digests = new Map(Object.entries(trusted).map(([file, digest]) => [realPath(file), digest]));
  const resolve: ResolveHookSync = (specifier, context, next) => {
    if (specifier === 'claw-code/sdk') return found(new URL('dist/bundle/sdk.cjs', CLAW_URL).href);
    const isPath = /^(\.\.?\/|file:)/.test(specifier) && context.parentURL?.startsWith('file:');
    const candidates = isPath ? spellings(new URL(specifier, context.parentURL).href) : [];
    const kept = candidates.find((url) => url in snapshot);
    if (kept !== undefined) return found(kept);
    try {
      return next(specifier, context);
    } catch (error) {
      if (/^zod(\/|$)/.test(specifier)) return found(pathToFileURL(createRequire(CLAW_URL).resolve(specifier)).href);
      const url = candidates.find((candidate) => fs.statSync(new URL(candidate), { throwIfNoEntry: false })?.isFile());
      if (url === undefined) throw error;
      return found(url);
    }
  };

  registerHooks({
    resolve,
    load(url, context, next) {
      if (url in snapshot) return { ...snapshot[url]!, shortCircuit: true };
      if (!url.startsWith('file:') || CLAW_CODE.some((folder) => url.startsWith(folder))) return next(url, context);
      const file = fileURLToPath(url);
      const isOwnCode = /\.([cm]?js|json)$/.test(file) && !url.includes('/node_modules/');
      if (!isOwnCode && !/\.[cm]?ts$/.test(file)) {
        onDependency?.(url);
        return next(url, context);
      }
      const text = readTrusted(file, digests.get(file));
      const module = compile(file, text.replace(/^\uFEFF/, ''));
      onRead?.(url, text, module);
      return { ...module, shortCircuit: true };
    },
  });
}

/** The bytes that are checked are the ones that run. A very large file is known by its size and time instead. */
function readTrusted(file: string, digest: string | null | undefined): string {
  const bytes = fs.readFileSync(file);
  const { size, ctimeMs } = fs.statSync(file);
  if (digest === undefined || digest === hash('sha256', bytes) || digest === `${size}@${ctimeMs}`)
    return bytes.toString();
  throw new Error(`${file} has changed, and waits for the user's trust. They can give it with /reload.`);
}

function found(url: string): { url: string; shortCircuit: true } {
  return { url, shortCircuit: true };
}

/** TypeScript projects also write `./util` and `./util.js` for `./util.ts`. */
function spellings(url: string): string[] {
  return [
    url,
    url.replace(/\.([cm]?)js$/, '.$1ts'),
    ...['.ts', '.js', '/index.ts', '/index.js'].map((end) => url + end),
  ];
}

function compile(file: string, text: string): ModuleSource {
  if (file.endsWith('.json')) return { format: 'json', source: text };
  const source = file.endsWith('ts') ? withoutTypes(file, text) : text;
  return { format: /\.c.s$/.test(file) || (!/\.m.s$/.test(file) && isScript(source)) ? 'commonjs' : 'module', source };
}

function withoutTypes(file: string, text: string): string {
  try {
    // Stripping keeps line numbers, but cannot do enums or parameter properties.
    return stripTypeScriptTypes(text, { sourceUrl: file });
  } catch (error) {
    if (codeOf(error) !== 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX') throw error;
    const compiler = createRequire(CLAW_URL)('./dist/bundle/transform-types.cjs') as typeof Compiler;
    return compiler.transformTypes(file, text);
  }
}

/** The syntax decides, and not the nearest package.json, which belongs to the project and may say "commonjs". */
function isScript(source: string): boolean {
  // A file of types alone is empty by now, and would pass for either.
  if (!/\b(exports|require)\b/.test(source)) return false;
  try {
    vm.compileFunction(source, ['exports', 'require', 'module', '__filename', '__dirname']);
    return true;
  } catch {
    return false;
  }
}
