import path from 'node:path';
import { lazy } from '../../lib/async/lazy.ts';
import type { PermissionLevel, PermissionMode, ShellApi, Workspace } from '../../sdk/index.ts';
import type { Permissions } from '../permissions/contract.ts';
import { withoutCredentials } from '../processes/environment.ts';
import type { Processes } from '../processes/index.ts';
import { findProgram } from '../processes/programs.ts';
import type { Sandbox } from '../sandbox/index.ts';
import type { SandboxLauncher } from '../sandbox/launcher.ts';
import type { CommandStarter } from './contract.ts';
import { WorkingDirectory } from './working-directory.ts';

export interface ShellOptions {
  workspace: Workspace;
  processes: Processes;
  sandbox: Sandbox;
  boundary: Permissions['boundary'];
}

export interface Shell extends ShellApi {
  /** A hint that commands are likely soon. */
  warm(mode: PermissionMode): void;
}

/** Runs commands in one shell for each permission level. Each is loaded and started on first use. */
export function createShell({ workspace, processes, sandbox, boundary }: ShellOptions): Shell {
  const directory = new WorkingDirectory(workspace.cwd);
  const startupScripts = new Map<string, string>();
  const plainShell = lazy(async () =>
    (await import('./plain-shell.ts')).createPlainShell(workspace, await processes.supervisor()),
  );
  const sandboxedShells = new Map<PermissionLevel, Promise<CommandStarter>>();

  async function shellFor(level: PermissionLevel): Promise<CommandStarter> {
    if (level === 'danger-full-access') return plainShell();
    const launcher = await sandbox.launcher();
    const shell = sandboxedShells.get(level) ?? openSandboxed(level, launcher);
    sandboxedShells.set(level, shell);
    return shell;
  }

  async function openSandboxed(
    level: Parameters<typeof boundary>[0],
    launcher: SandboxLauncher,
  ): Promise<CommandStarter> {
    const [{ SandboxedShell }, { cleanup }] = await Promise.all([
      import('./sandboxed-shell.ts'),
      processes.supervisor(),
    ]);
    return new SandboxedShell(workspace, launcher, cleanup, () => boundary(level));
  }

  return {
    sandbox: sandbox.status,
    cwd: () => directory.path,
    which: (program) => findProgram(program, workspace),
    async start(command, { confinement: level, terminal, ...request }) {
      const terminalProgram = terminal ? (await import('./terminal.ts')).findTerminalProgram(workspace) : undefined;
      const startup = [...startupScripts.values()].join('\n');
      return directory.start(await shellFor(level), { ...request, command, terminalProgram, startup });
    },
    setStartup: (key, script) => void startupScripts.set(key, script.replaceAll('\0', '')),

    async spawn(file, args, { confinement: level = 'danger-full-access', cwd: folder = '.', env } = {}) {
      const launch = {
        file,
        args,
        cwd: path.resolve(workspace.cwd, folder),
        env: { ...withoutCredentials(workspace.env), ...env },
      };
      if (level === 'danger-full-access') return processes.spawn(launch);
      return (await sandbox.launcher()).start(launch, { boundary: () => boundary(level), purpose: 'interpreter' });
    },

    warm(mode) {
      const isUnconfined = mode === 'danger-full-access' || mode === 'allow';
      const warming = isUnconfined ? plainShell().then((plain) => plain.warm()) : shellFor('workspace-write');
      warming.catch(() => {});
    },
  };
}
