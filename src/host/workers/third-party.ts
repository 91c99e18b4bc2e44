// Loads and runs a third-party plugin. It is used only in a worker of that plugin's own process.
import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { messageOf } from '../../sdk/errors.ts';
import type { Plugin } from '../../sdk/index.ts';
import { parsed, runJob, type JobContext } from '../../sdk/runner/job.ts';
import { digestOf } from './digest.ts';
import { installModuleHooks } from './module-hooks.ts';
import type { Outcome, PluginCode, PluginReading, WorkerJob } from './task.ts';

const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+\//;

let loading: Promise<Plugin> | undefined;
const read: Omit<PluginReading, 'description'> = { snapshot: {}, digests: {} };

export async function runThirdParty(code: PluginCode, job: WorkerJob, context: JobContext): Promise<Outcome> {
  let plugin: Plugin;
  try {
    plugin = await (loading ??= load(code, job.kind === 'read'));
  } catch (error) {
    console.error(error);
    return { crash: `failed at import: ${messageOf(error)}${placeOf(error)}` };
  }
  if (job.kind === 'load') return { result: {} };
  if (job.kind === 'read') {
    const { describePlugin } = await import('../../sdk/runner/describe.ts');
    const description = describePlugin(plugin);
    const hostOnly = (['start', 'sections'] as const).filter((step) => plugin[step] !== undefined);
    description.problems.push(
      ...hostOnly.map((step) => `The ${step} of ${plugin.name} never runs, since it needs the host.`),
    );
    return { result: { reading: { description, ...read } } };
  }
  if (plugin.optionsSchema) context.options = await parsed(plugin.optionsSchema, context.options, 'Invalid options.');
  return { result: await runJob(plugin, 'inputs' in job ? { ...job, unparsed: true } : job, context) };
}

async function load({ file, snapshot }: PluginCode, isReading: boolean): Promise<Plugin> {
  installModuleHooks(isReading ? { onRead: keepSource, onDependency: keepVersion } : { snapshot });
  const { default: exported } = (await import(pathToFileURL(file).href)) as { default: Plugin & { default?: Plugin } };
  // TypeScript that was compiled to CommonJS has its default export one level down.
  return exported?.default ?? exported;
}

function keepSource(url: string, text: string, module: PluginCode['snapshot'][string]): void {
  read.snapshot[url] = module;
  read.digests[fileURLToPath(url)] = digestOf(text);
}

/** A dependency's package.json stands for all of its files. */
function keepVersion(url: string): void {
  const file = `${PACKAGE_FOLDER.exec(fileURLToPath(url))?.[0]}package.json`;
  if (!(file in read.digests) && fs.existsSync(file)) read.digests[file] = digestOf(fs.readFileSync(file, 'utf8'));
}

/** A syntax error's stack opens with its file and line. Otherwise the first frame in a file has them. */
function placeOf(error: unknown): string {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const place = /(?:^|file:\/\/|[( ])(\/[^\n()]+?\.[cm]?[jt]s:\d+)/.exec(stack)?.[1];
  return place === undefined || place.includes('/dist/bundle/') ? '' : ` (${place})`;
}
