import path from 'node:path';
import { lazy } from '../../lib/async/lazy.ts';
import { namesIn } from '../../lib/files/disk.ts';
import type { Child, PermissionLevel, SandboxStatus, ShellApi } from '../../sdk/index.ts';
import { withoutCredentials } from '../processes/environment.ts';
import { createExec, lazySupervisor } from '../processes/exec.ts';
import { findProgram } from '../processes/programs.ts';
import type { Launch } from '../processes/supervisor.ts';
import { removalsFolder } from '../sandbox/git-monitor/removals-folder.ts';
import type { Processes, ProcessesOptions } from '../sandbox/options.ts';
import type { Confinement } from './confinement.ts';
import type { CommandStarter } from './contract.ts';
import { WorkingDirectory } from './working-directory.ts';

const SWITCHED_OFF: SandboxStatus = {
  available: false,
  reason: 'The sandbox is switched off.',
  fix: 'Remove sandbox.enabled from the settings.',
};

/** Nothing is loaded or started until it is first needed. */
export function createProcesses(options: ProcessesOptions): Processes {
  const { workspace, settings, boundary, notify } = options;
  const supervisor = lazySupervisor();
  const probe = lazy(async () => {
    const status = await (await import('../sandbox/probe.ts')).probeSandbox(workspace, await supervisor());
    if (!status.available) notify('warning', `No sandbox, so commands need approval: ${status.reason} ${status.fix}`);
    return status;
  });
  const plainShell = lazy(async () =>
    (await import('./plain-shell.ts')).createPlainShell(workspace, await supervisor()),
  );
  const confinement = lazy(async () =>
    (await import('./confinement.ts')).createConfinement(options, await supervisor()),
  );
  const sandbox = async (): Promise<SandboxStatus> =>
    settings.get().sandbox?.enabled === false ? SWITCHED_OFF : probe();
  const directory = new WorkingDirectory(workspace.cwd);
  const startupScripts = new Map<string, string>();

  async function requireSandbox(): Promise<Confinement> {
    const status = await sandbox();
    if (!status.available) throw new Error(`This must run in the sandbox. ${status.reason} ${status.fix}`);
    return confinement();
  }

  async function startUnconfined(launch: Launch): Promise<Child> {
    const { withHeldOutput } = await import('../processes/held-output.ts');
    return withHeldOutput(await (await supervisor()).start(launch));
  }

  async function shellFor(level: PermissionLevel): Promise<CommandStarter> {
    return level === 'danger-full-access' ? plainShell() : (await requireSandbox()).shells[level];
  }

  const shell: ShellApi = {
    sandbox,
    cwd: () => directory.path,
    which: (program) => findProgram(program, workspace),
    start: async (command, { confinement: level, ...job }) =>
      directory.start(await shellFor(level), { ...job, command, startup: [...startupScripts.values()].join('\n') }),
    setStartup: (key, script) => void startupScripts.set(key, script.replaceAll('\0', '')),

    async spawn(file, args, { confinement: level = 'danger-full-access', cwd: folder = '.', env } = {}) {
      const launch = {
        file,
        args,
        cwd: path.resolve(workspace.cwd, folder),
        env: { ...withoutCredentials(workspace.env), ...env },
      };
      if (level === 'danger-full-access') return startUnconfined(launch);
      const { sandboxes } = await requireSandbox();
      return sandboxes.start(launch, { boundary: () => boundary(level), occupant: 'interpreter' });
    },
  };

  return {
    shell,
    exec: createExec(workspace, supervisor),
    readGit: async (args) => (await import('../git/read-git.ts')).readGit(workspace, args),

    async spawnConfined(file, args, { boundary: own, readable = [], ...rest }) {
      if (!own) return startUnconfined({ file, args, ...rest });
      const widened = { ...own, readable: [...(own.readable ?? []), ...readable] };
      const { sandboxes } = await requireSandbox();
      return sandboxes.start({ file, args, ...rest }, { boundary: () => widened, occupant: 'plugin' });
    },

    warm(mode) {
      const warming =
        mode === 'danger-full-access' || mode === 'allow'
          ? plainShell().then((plain) => plain.warm())
          : requireSandbox();
      warming.catch(() => {});
    },

    offerRemovals: lazy(async () => {
      if (namesIn(removalsFolder(workspace)).length > 0) await (await confinement()).sandboxes.monitor.offerEarlier();
    }),

    async close() {
      const started = await supervisor.ifMade();
      await started?.stopAll();
      await (await confinement.ifMade())?.sandboxes.close();
      started?.keeper.close();
    },
  };
}
