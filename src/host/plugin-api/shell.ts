import { lowerLevel, type ShellApi } from '../../sdk/index.ts';
import type { Rows } from './row.ts';

export const shellRows: Rows<ShellApi> = {
  sandbox: {
    handler: ({ services }) => services.shell.sandbox,
    open: { kind: 'async', summary: 'Whether this machine has a sandbox.' },
  },
  cwd: {
    handler: ({ services }) => services.shell.cwd,
    open: { kind: 'sync', summary: "Where the model's next command starts." },
  },
  which: {
    handler: ({ services }) => services.shell.which,
    open: {
      kind: 'sync',
      summary: "Finds a program on the PATH, outside the project's own folders.",
      args: ({ line }) => [line.describe('program')],
    },
  },
  spawn: {
    handler:
      ({ agent, services, grant }) =>
      (file, args, { confinement = 'danger-full-access', ...options } = {}) => {
        const limit = agent.mode === 'read-only' && grant ? agent.mode : grant?.level;
        return services.shell.spawn(file, args, { ...options, confinement: lowerLevel(confinement, limit) });
      },
    open: {
      needs: 'process',
      kind: 'local',
      summary:
        "Starts a program in the plugin's sandbox, given its name, its arguments and `{ cwd, env }`. Returns its `stdin`, `stdout`, `stderr`, `exited` and `stop`.",
    },
  },
  start: { handler: ({ services }) => services.shell.start },
  setStartup: { handler: ({ services }) => services.shell.setStartup },
};
