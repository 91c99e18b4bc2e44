import fs from 'node:fs';
import { isBuiltin } from 'node:module';
import path from 'node:path';
import * as z from 'zod';
import { isInside, statOf } from '../../../lib/files/paths.ts';
import { readStateFile, writeStateFile } from '../../../lib/files/state-file.ts';
import { buildId, entryPath } from '../../../lib/installation.ts';
import type { FileDigests, Json, Workspace } from '../../../sdk/index.ts';
import { digestsOf, fingerprint } from './fingerprint.ts';
import { importedBy } from './imports.ts';

const TIMEOUT_SECONDS = 10;

export interface EvaluationTask {
  file: string;
  trusted: FileDigests;
}

export interface ConfigEvaluation {
  value: Json;
  /** Every file that was loaded, but for claw's own. */
  files: string[];
}

/** The globals through which the same text can give another value. */
const IMPURE =
  /\b(process|Date|random|crypto|performance|fetch|Intl|navigator|global(This)?|eval|require)\b|import\s*\(/;
const PURE_MODULE = /^(node:)?(path|url)$/;

const cacheSchema = z.object({ key: z.string(), value: z.json(), files: z.array(z.string()) });

/** The default export of a trusted config. One that depends on its text alone runs only when that changes. */
export async function evaluateConfig(
  file: string,
  trusted: FileDigests,
  workspace: Workspace,
): Promise<ConfigEvaluation> {
  const cacheFile = path.join(workspace.stateDir, 'cache/config', `${fingerprint(file).slice(0, 32)}.json`);
  // The value is part of the key, so that a damaged one is never believed.
  const keyOf = (value: Json, files: string[]): string => fingerprint([buildId(), file, value], digestsOf(files));
  const cached = readStateFile(cacheFile, cacheSchema);
  if (cached !== undefined && cached.key === keyOf(cached.value, cached.files)) return cached;

  const startedAt = Date.now();
  const { value, files: loaded } = await runInWorker({ file, trusted }, workspace);
  // Packages outside the project are claw's own, or the user's.
  const files = loaded.filter((other) => isInside(other, workspace.root) || !other.includes('/node_modules/'));
  if (files.every((other) => (statOf(other)?.ctimeMs ?? Infinity) < startedAt && isPure(other))) {
    try {
      writeStateFile(workspace.stateDir, cacheFile, { key: keyOf(value, files), value, files });
    } catch {
      // A read-only or full disk costs only speed.
    }
  }
  return { value, files };
}

function isPure(file: string): boolean {
  const text = fs.readFileSync(file, 'utf8');
  return !IMPURE.test(text) && importedBy(text)?.every((name) => !isBuiltin(name) || PURE_MODULE.test(name)) === true;
}

/** In a thread of its own, a config cannot hang claw, end it or print on its stdout, and each run is fresh. */
async function runInWorker(task: EvaluationTask, { env }: Workspace): Promise<ConfigEvaluation> {
  const { Worker } = await import('node:worker_threads');
  const options = { workerData: task, env: { ...env }, execArgv: ['--no-warnings'], stdout: true, stderr: true };
  const worker = new Worker(entryPath('evaluate-config'), options);
  const { promise, resolve, reject } = Promise.withResolvers<ConfigEvaluation>();
  const timer = setTimeout(
    () => reject(new Error(`it was still running after ${TIMEOUT_SECONDS} seconds.`)),
    TIMEOUT_SECONDS * 1000,
  );
  worker.once('message', resolve).on('error', reject);
  worker.once('exit', () => reject(new Error('it ended without exporting its settings.')));
  try {
    return await promise;
  } finally {
    clearTimeout(timer);
    void worker.terminate();
  }
}
