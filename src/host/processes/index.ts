import fs from 'node:fs';
import path from 'node:path';
import type { Child, PermissionLevel, SandboxStatus, ShellApi } from '../../sdk/index.ts';
import type { Processes, ProcessesOptions } from './contract.ts';
import { withoutCredentials } from './environment.ts';
import { createExec, lazySupervisor } from './exec.ts';
import { lazy } from './lazy.ts';
import { findProgram } from './programs.ts';
import type { Confinement } from './sandbox/index.ts';
import type { CommandStarter } from './shell/contract.ts';
import type { Launch } from './supervisor.ts';

const SWITCHED_OFF: SandboxStatus = {
  available: false,
  reason: 'The sandbox is switched off.',
  fix: 'Remove sandbox.enabled from the settings.',
};

/** Nothing is loaded or started until it is first needed. */
export function createProcesses(options: ProcessesOptions): Processes {
  const { workspace, settings, boundary } = options;
  const supervisor = lazySupervisor();
  const probe = lazy(async () => {
    const status = await (await import('./sandbox/probe.ts')).probeSandbox(workspace, await supervisor());
    if (!status.available)
      options.notify('warning', `No sandbox, so commands need approval: ${status.reason} ${status.fix}`);
    return status;
  });
  const plainShell = lazy(async () =>
    (await import('./shell/plain-shell.ts')).createPlainShell(workspace, await supervisor()),
  );
  const confinement = lazy(async () =>
    (await import('./sandbox/index.ts')).createConfinement(options, await supervisor()),
  );
  const sandbox = async (): Promise<SandboxStatus> =>
    settings.get().sandbox?.enabled === false ? SWITCHED_OFF : probe();
  let cwd = workspace.cwd;
  let previousCwd = cwd;

  async function requireSandbox(): Promise<Confinement> {
    const status = await sandbox();
    if (!status.available) throw new Error(`This must run in the sandbox. ${status.reason} ${status.fix}`);
    return confinement();
  }

  async function startUnconfined(launch: Launch): Promise<Child> {
    const { withHeldOutput } = await import('./held-output.ts');
    return withHeldOutput(await (await supervisor()).start(launch));
  }

  async function shellFor(level: PermissionLevel): Promise<CommandStarter> {
    return level === 'danger-full-access' ? plainShell() : (await requireSandbox()).shells[level];
  }

  const shell: ShellApi = {
    sandbox,
    cwd: () => (fs.existsSync(cwd) ? cwd : workspace.cwd),
    which: (program) => findProgram(program, workspace),

    async start(command, { confinement: level, ...job }) {
      // An unconfined command may be meant to create the very file that a placeholder stands for.
      if (level === 'danger-full-access') await (await confinement.ifMade())?.shells['workspace-write'].retireIdle();
      const started = await (
        await shellFor(level)
      ).start({ ...job, command, cwd, previousCwd, fallbackCwd: workspace.cwd });
      const notes: string[] = [];
      const finished = started.finished.then(({ cwd: endedIn = cwd, ...exit }) => {
        if (job.background || endedIn === cwd) return exit;
        previousCwd = cwd;
        cwd = endedIn || workspace.cwd;
        notes.push(`The working directory is now ${cwd}.`);
        return exit;
      });
      return { finished, stop: started.stop, takeNotes: () => [...(started.takeNotes?.() ?? []), ...notes.splice(0)] };
    },

    async spawn(file, args, { confinement: level = 'danger-full-access', cwd: folder = '.', env } = {}) {
      const launch = {
        file,
        args,
        cwd: path.resolve(workspace.cwd, folder),
        env: { ...withoutCredentials(workspace.env), ...env },
      };
      if (level === 'danger-full-access') return startUnconfined(launch);
      const { sandboxes } = await requireSandbox();
      return sandboxes.start(launch, { boundary: () => boundary(level), occupant: 'commands' });
    },
  };

  return {
    shell,
    exec: createExec(workspace, supervisor),
    readGit: async (args) => (await import('./read-git.ts')).readGit(workspace, args),

    async spawnConfined(file, args, { boundary: own, readable = [], ...rest }) {
      if (!own) return startUnconfined({ file, args, ...rest });
      const widened = { ...own, readable: [...(own.readable ?? []), ...readable] };
      const { sandboxes } = await requireSandbox();
      return sandboxes.start({ file, args, ...rest }, { boundary: () => widened, occupant: 'plugin' });
    },

    // A sandbox itself is not started on a mere hint, since it puts placeholders in the project.
    warm(mode) {
      const warming =
        mode === 'danger-full-access' || mode === 'allow'
          ? plainShell().then((plain) => plain.warm())
          : requireSandbox();
      warming.catch(() => {});
    },

    async close() {
      const started = await supervisor.ifMade();
      await started?.stopAll();
      await (await confinement.ifMade())?.sandboxes.close();
      started?.keeper.close();
    },
  };
}
