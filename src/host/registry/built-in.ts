import type { Tool } from '../../sdk/index.ts';
import { partNamed, type Job } from '../../sdk/runner/job.ts';
import { validate } from '../../sdk/runner/validate.ts';
import { loadBuiltIn } from '../workers/built-in-modules.ts';
import type { PoolLease } from '../workers/host-pool.ts';
import type { BuiltInDescription } from './describe-built-ins.ts';
import type { LoadedPlugin } from './loaded-plugin.ts';
import { runOnMainThread } from './main-thread.ts';

export async function loadBuiltIns(pool: PoolLease): Promise<LoadedPlugin[]> {
  const descriptions = await (await import('./describe-built-ins.ts')).describeBuiltIns();
  return Promise.all(descriptions.map((description) => builtInPlugin(description, pool)));
}

/** A tool's or command's code loads when it is first called. Safe tools run in the pool, and the rest on this thread. */
async function builtInPlugin(description: BuiltInDescription, pool: PoolLease): Promise<LoadedPlugin> {
  const toolModule = (name: string): string => description.toolModules[name] ?? description.module;
  const loadTool = async (name: string): Promise<Tool> => partNamed((await loadBuiltIn(toolModule(name))).tools, name);
  function moduleFor(job: Job): string {
    if (job.kind === 'hook') return description.module;
    return job.kind === 'command'
      ? (description.commandModules[job.command] ?? description.module)
      : toolModule(job.tool);
  }

  const manifests = description.tools.map(({ manifest }) => manifest);
  const conditional = description.tools.filter(({ methods }) => methods.includes('unavailable'));
  const [plugin, ...tools] = await Promise.all([
    description.isEager ? loadBuiltIn(description.module) : undefined,
    ...conditional.map(({ manifest }) => loadTool(manifest.name)),
  ]);
  return {
    description,
    source: 'built-in',
    start: plugin?.start?.bind(plugin),
    sections: plugin?.sections?.bind(plugin),
    availability: new Map(tools.map((tool) => [tool.name, tool])),
    validate: async (tool, input) => validate((await loadTool(tool)).inputSchema, input),
    async run(job, context) {
      const tool = job.kind === 'run' ? partNamed(manifests, job.tool) : undefined;
      if (!tool?.concurrencySafe || tool.inHost)
        return runOnMainThread(await loadBuiltIn(moduleFor(job)), job, context);
      const call = { module: { builtIn: moduleFor(job) }, job, context: { ...context, options: {} } };
      const threads = await pool.get();
      return tool.requiredPermission === 'read-only' ? threads.runShared(call) : threads.runAlone(call);
    },
  };
}
