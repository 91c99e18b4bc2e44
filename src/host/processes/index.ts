import fs from 'node:fs';
import path from 'node:path';
import type { ShellApi } from '../../sdk/index.ts';
import type { Processes, ProcessesOptions } from './contract.ts';
import { withoutCredentials } from './environment.ts';
import { createExec, lazySupervisor } from './exec.ts';
import { findProgram } from './programs.ts';
import type { Runner } from './shell/runner.ts';

export function createProcesses({ workspace }: ProcessesOptions): Processes {
  const load = lazySupervisor();
  let used = false;
  const supervisor: typeof load = () => ((used = true), load());
  let plain: Promise<() => Promise<Runner>> | undefined;
  const runner = async (): Promise<Runner> =>
    (
      await (plain ??= import('./shell/plain-shell.ts').then(async (m) => m.plainRunner(workspace, await supervisor())))
    )();
  let cwd = workspace.cwd;
  const noSandbox = (): Error => new Error('No sandbox is available.');

  const shell: ShellApi = {
    sandbox: async () => ({ available: false, reason: 'This build has no sandbox.', fix: 'Update claw.' }),
    cwd: () => (fs.existsSync(cwd) ? cwd : workspace.cwd),
    which: (program) => findProgram(program, workspace),
    async start(command, { confinement, background, onOutput }) {
      if (confinement !== 'danger-full-access') throw noSandbox();
      const job = await (await runner()).start({ command, cwd, fallbackCwd: workspace.cwd, onOutput });
      const finished = job.finished.then(({ cwd: ended, ...exit }) => {
        if (!background && ended !== undefined) cwd = ended || workspace.cwd;
        return exit;
      });
      return { finished, stop: job.stop, takeNotes: () => [] };
    },
    async spawn(file, args, options = {}) {
      if ((options.confinement ?? 'danger-full-access') !== 'danger-full-access') throw noSandbox();
      const env = { ...withoutCredentials(workspace.env), ...options.env };
      return (await supervisor()).start({ file, args, cwd: path.resolve(workspace.cwd, options.cwd ?? '.'), env });
    },
  };

  return {
    shell,
    exec: createExec(workspace, supervisor),
    readGit: async (args) => (await import('./read-git.ts')).readGit(workspace, args),
    async spawnConfined(file, args, { cwd: folder, env, boundary }) {
      if (boundary) throw noSandbox();
      return (await supervisor()).start({ file, args, cwd: folder, env });
    },
    warm: () => void runner().catch(() => {}),
    async close() {
      if (used) await (await load()).close();
    },
  };
}
