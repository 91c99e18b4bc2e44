// The thread in which a trusted config that is code runs.
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parentPort, workerData } from 'node:worker_threads';
import { defaultLoaders } from 'cosmiconfig';
import type { Json } from '../../../sdk/index.ts';
import type { ConfigEvaluation, EvaluationTask } from './evaluate.ts';
import { installModuleHooks } from './module-hooks.ts';

async function evaluate({ file, trusted }: EvaluationTask): Promise<ConfigEvaluation> {
  const files = new Set([file]);
  const note = (url: string): void => void files.add(fileURLToPath(url));
  installModuleHooks({ trusted, onRead: note, onDependency: note });
  // cosmiconfig retries a failed import with `require`, whose error hides the first. Node has kept that one.
  const loading = Promise.resolve<unknown>(defaultLoaders['.js'](file, ''));
  const exported: unknown = await loading.catch(() => import(pathToFileURL(file).href));
  const settings: unknown = await (typeof exported === 'function' ? exported() : exported);
  if (settings === undefined) throw new Error('it has no default export. End it with: export default { ... };');
  return { value: JSON.parse(JSON.stringify(settings, refuseFunctions)) as Json, files: [...files] };
}

function refuseFunctions(key: string, value: unknown): unknown {
  if (typeof value !== 'function') return value;
  throw new Error(`"${key}" is a function, but settings are plain data. Name a plugin by its path, as in './tool.ts'.`);
}

void evaluate(workerData as EvaluationTask).then((evaluation) => parentPort?.postMessage(evaluation));
