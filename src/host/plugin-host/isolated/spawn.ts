import { entryPath } from '../../../lib/installation.ts';
import type { Access, Child } from '../../../sdk/index.ts';
import { withoutCredentials } from '../../processes/environment.ts';
import type { PluginHostServices } from '../contract.ts';

/** What any program needs in order to run. */
const BASIC_VARIABLES = ['PATH', 'HOME', 'LANG', 'TZ'];
/** Moves the host's line to descriptors 3 and 4, and leaves stdout to the log. */
const LAUNCH = 'exec "$@" 3>&1 4<&0 1>&2 </dev/null';

/** Starts a plugin's process with the access that it declared, and no more. */
export async function spawnPluginProcess(
  { workspace, permissions, processes, sandbox }: PluginHostServices,
  { requiredPermission: level, domains = [], env: declared = [] }: Access,
  pluginFile: string,
): Promise<Child> {
  const names = [...BASIC_VARIABLES, ...declared, ...(domains.length > 0 ? ['NODE_EXTRA_CA_CERTS'] : [])];
  const env = Object.fromEntries(
    Object.entries(withoutCredentials(workspace.env)).filter(([name]) => names.includes(name)),
  );
  const launch = {
    file: '/bin/sh',
    args: ['-c', LAUNCH, 'sh', process.execPath, entryPath('plugin-process')],
    cwd: workspace.cwd,
    env: { ...env, CLAW_CONFIG_HOME: workspace.stateDir },
  };
  if (level === 'danger-full-access' || !(await sandbox.status()).available) return processes.spawn(launch);
  const { readable = [], ...base } = permissions.boundary(level);
  const boundary = { ...base, domains, readable: [...readable, pluginFile] };
  return (await sandbox.launcher()).start(launch, { boundary: () => boundary, purpose: 'plugin' });
}
