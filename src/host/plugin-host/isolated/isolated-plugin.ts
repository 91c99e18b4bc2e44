import { Deadline } from '../../../lib/async/deadline.ts';
import { precheck } from '../../../lib/schema/precheck.ts';
import { validate } from '../../../lib/schema/validate.ts';
import type { Access, Ask, Host, JsonObject, ToolManifest } from '../../../sdk/index.ts';
import type { LoadedPlugin, PluginHostServices } from '../contract.ts';
import type { PluginCode } from '../pool/task.ts';
import type { PluginDescription } from '../runner/describe.ts';
import { partNamed, type Invocation } from '../runner/invoke.ts';
import { logFileOf } from './plugin-log.ts';
import type { ProcessSet } from './process-set.ts';

const READ_ONLY: Access = { requiredPermission: 'read-only' };
/** The time limits of what declares none. */
const SECONDS = { hook: 30, preview: 30, command: 300 };

export interface ThirdPartyPlugin {
  description: PluginDescription;
  code: PluginCode;
  /** It differs whenever the code does. */
  revision: string;
  /** An installed package's. */
  version?: string;
}

export interface IsolatedPlugin extends LoadedPlugin {
  close(options: { finishCalls: boolean }): Promise<void>;
}

/** A third-party plugin. Nothing of it loads or starts until its first call. */
export function isolatedPlugin(
  services: PluginHostServices,
  { description, code, revision, version }: ThirdPartyPlugin,
  { source, options }: { source: string; options: JsonObject },
): IsolatedPlugin {
  const { name } = description;
  const toolNamed = (tool: string): ToolManifest =>
    partNamed(
      description.tools.map(({ manifest }) => manifest),
      tool,
    );
  let started: ProcessSet | undefined;
  let isClosed = false;
  let hasWarned = false;

  async function processes(): Promise<ProcessSet> {
    const { ProcessSet } = await import('./process-set.ts');
    if (isClosed) throw new Error(`The plugin ${name} was unloaded or replaced. Try again.`);
    return (started ??= new ProcessSet(services, { name, code, logFile: logFileOf(services.workspace, name) }));
  }

  function accessFor(invocation: Invocation): Access {
    if (invocation.kind === 'hook') return description.hookAccess ?? READ_ONLY;
    if (invocation.kind === 'command') return partNamed(description.commands, invocation.command);
    return invocation.kind === 'run' ? toolNamed(invocation.tool) : READ_ONLY;
  }

  /** With no sandbox, all of the plugin's code has full access. A tool's call has been approved as such by now. */
  async function checkSandbox({ kind }: Invocation, host: Host): Promise<void> {
    const sandbox = await services.sandbox.status();
    if (sandbox.available) return;
    const notice = `With no sandbox, the plugin ${name} has full access. ${sandbox.reason} ${sandbox.fix}`;
    if (kind === 'preview') throw new Error(notice);
    // Hooks run in every mode, as shell hooks do.
    if (kind !== 'hook' && host.permissions.mode() === 'read-only')
      throw new Error(`${notice} It cannot run in read-only mode.`);
    if (!hasWarned) host.notify('warning', notice);
    hasWarned = true;
  }

  /** A plugin can write as it is imported and in its hooks, as well as in its tools. */
  function tracked<T>({ requiredPermission }: Access, work: () => Promise<T>): Promise<T> {
    const { watchedFiles } = services;
    return watchedFiles === undefined || requiredPermission === 'read-only'
      ? work()
      : watchedFiles.track(`the plugin ${name}`, work);
  }

  const send: LoadedPlugin['run'] = async (invocation, context) => {
    const access = accessFor(invocation);
    if (access.requiredPermission !== 'danger-full-access') await checkSandbox(invocation, context.host);
    const call = {
      access,
      invocation,
      context: { ...context, options, confinement: access.requiredPermission },
      isSerial: invocation.kind === 'run' && !toolNamed(invocation.tool).concurrencySafe,
    };
    return tracked(access, async () => (await processes()).run(call));
  };

  return {
    description,
    source,
    validate: (tool, input) => validate(precheck(toolNamed(tool).inputSchema), input),
    async prepare(tool, signal) {
      await tracked(toolNamed(tool), async () => (await processes()).ready(toolNamed(tool), signal));
    },
    async run(invocation, context) {
      if (invocation.kind === 'run') return send(invocation, context);
      const seconds = SECONDS[invocation.kind];
      const deadline = new Deadline(context.signal, seconds * 1000, () => `The plugin ${name} took over ${seconds} s.`);
      const ask: Ask = (question) => deadline.excluding(context.ask(question));
      return deadline.race(send(invocation, { ...context, ask, signal: deadline.signal }), 0);
    },
    isolation: { revision, version, memoryBytes: () => started?.memoryBytes ?? 0 },
    async close(how) {
      isClosed = true;
      await started?.close(how);
    },
  };
}
