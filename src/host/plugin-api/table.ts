// All that a plugin may ask of the host. The `Host` object, a third-party plugin's proxy for it, the checks of that
// plugin's calls and docs/host-api.md all come from this table.
import * as z from 'zod';
import { VERSION } from '../../lib/installation.ts';
import type { Host } from '../../sdk/index.ts';
import type * as Wire from '../plugin-host/isolated/wire.ts';
import type { MemberKind } from '../plugin-host/runner/assemble-host.ts';
import { agentRows } from './agents.ts';
import { checkpointRows } from './checkpoints.ts';
import type { Caller } from './context.ts';
import { conversationRows } from './conversation.ts';
import { modelRows } from './model.ts';
import { permissionRows } from './permissions.ts';
import { pluginRows } from './plugins.ts';
import type { OpenRow, Row, Rows } from './row.ts';
import { settingRows } from './settings.ts';
import { shellRows } from './shell.ts';
import { taskRows } from './tasks.ts';
import { toolRows } from './tools.ts';

const TABLE: { [Name in keyof Host]: Row<Host[Name]> | Rows<Host[Name]> } = {
  version: { handler: () => VERSION, open: { kind: 'value', summary: "claw's version." } },
  interactive: {
    handler: ({ services }) => services.interactive,
    open: { kind: 'value', summary: 'Whether a user is there to answer questions.' },
  },
  workspace: {
    handler: ({ services }) => services.workspace,
    open: {
      kind: 'value',
      summary: "`cwd`, `root`, `home`, claw's state folders, and the plugin's own `env`.",
      remote: (workspace) => ({ ...workspace, env: {} }),
    },
  },
  exec: {
    handler: ({ services }) => services.processes.exec,
    open: { kind: 'local', summary: "Runs a program in the plugin's sandbox, as `context.exec` does." },
  },
  readGit: {
    handler: ({ services }) => services.readGit,
    open: {
      kind: 'local',
      summary: "Runs git with a list of arguments, without starting any program that the repository's config names.",
    },
  },
  notify: {
    handler:
      ({ services, plugin, grant }) =>
      (level, text) =>
        services.events.notify(level, grant?.isThirdParty ? `${plugin}: ${text}` : text),
    open: {
      kind: 'sync',
      summary: "Shows the user a line, under the plugin's name.",
      args: ({ line }) => [z.enum(['info', 'warning', 'error']).describe('level'), line.describe('text')],
      maxPerMinute: 120,
    },
  },
  show: {
    handler:
      ({ agent }) =>
      (views) =>
        agent.events.emit({ type: 'output', views }),
    open: {
      kind: 'sync',
      summary: 'Shows the user views, such as a table or a diff.',
      args: ({ views }) => [views.describe('views')],
      maxPerMinute: 120,
    },
  },
  statusLine: {
    set: {
      handler:
        ({ agent, services, plugin = '' }) =>
        (text) => {
          if (services.pluginHost.setStatusItem(plugin, text)) agent.main.reportStatus();
        },
      open: {
        needs: 'status',
        kind: 'sync',
        summary:
          "Sets the plugin's item in the status line, which shows 60 characters. With no text, it removes the item.",
        args: ({ line }) => [line.optional().describe('text')],
        maxPerMinute: 1200,
      },
    },
  },
  secrets: {
    mask: {
      handler:
        ({ services }) =>
        (text) =>
          services.secrets.mask(text),
      open: {
        // Masking a guess tells whether it is right.
        needs: 'conversation',
        kind: 'sync',
        summary: 'Masks the secrets in a text.',
        args: () => [z.string().describe('text')],
      },
    },
    maskUnfinished: {
      handler:
        ({ services }) =>
        (line) =>
          services.secrets.maskUnfinished(line),
    },
    maskFile: {
      handler:
        ({ services }) =>
        (file, text) =>
          services.secrets.maskFile(file, text),
    },
  },
  watchedFiles: {
    offerReverts: {
      handler:
        ({ services }) =>
        async (request, ask) =>
          (await import('../watched-files/revert.ts')).offerReverts(services.workspace, request, ask),
    },
  },
  model: modelRows,
  agents: agentRows,
  tools: toolRows,
  conversation: conversationRows,
  permissions: permissionRows,
  settings: settingRows,
  shell: shellRows,
  tasks: taskRows,
  checkpoints: checkpointRows,
  plugins: pluginRows,
};

/** A row, whatever its member's type. */
export interface AnyRow {
  handler(caller: Caller): unknown;
  open?: Pick<OpenRow<unknown>, 'needs' | 'summary' | 'remote' | 'maxPerMinute'> & {
    kind: MemberKind;
    args?(wire: typeof Wire): z.ZodType[];
  };
}

/** By dotted name, as in `model.complete`. */
export const ROWS: ReadonlyMap<string, AnyRow> = new Map(
  Object.entries(TABLE as Record<string, AnyRow | Record<string, AnyRow>>).flatMap(([area, entry]) =>
    'handler' in entry
      ? [[area, entry as AnyRow] as const]
      : Object.entries(entry).map(([name, row]) => [`${area}.${name}`, row] as const),
  ),
);
