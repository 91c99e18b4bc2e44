import { shortPath } from '../../lib/files/paths.ts';
import type { SandboxStatus, View, Workspace } from '../../sdk/index.ts';
import { widestLevel } from '../plugin-host/grant.ts';
import { logFileOf } from '../plugin-host/isolated/plugin-log.ts';
import { isLocal } from '../plugin-host/store/entries.ts';
import * as claude from './claude-plugins/reports.ts';
import { accessViews } from '../plugin-host/install/consent.ts';
import type { PluginInfo } from '../plugin-host/install/list.ts';
import type { AnyPluginInfo } from '../plugin-host/install/manage.ts';

/** Options are left out, since they may hold secrets. */
export async function toJson(plugin: AnyPluginInfo): Promise<object> {
  if (plugin.format !== 'claw') return claude.toJson(plugin);
  const { format, name, entry, scope, state, pin, description, problems } = plugin;
  return {
    format,
    name,
    source: entry.source,
    scope,
    state,
    package: pin?.package,
    version: pin?.version,
    integrity: pin?.integrity,
    tools: description?.tools.map(({ manifest }) => manifest) ?? [],
    commands: description?.commands ?? [],
    hooks: description?.hooks ?? [],
    hookAccess: description?.hookAccess,
    optionsSchema: description?.optionsSchema,
    problems,
  };
}

export async function listViews(plugins: AnyPluginInfo[], workspace: Workspace): Promise<View[]> {
  if (plugins.length === 0) {
    return [{ type: 'text', text: 'There are no third-party plugins. Add one with "claw plugins install <name>".' }];
  }
  const rows = plugins.map(async (plugin) => {
    if (plugin.format !== 'claw') return claude.rowOf(plugin, workspace);
    const widest = plugin.description ? widestLevel(plugin.description) : '-';
    const name = plugin.description?.name ?? '-';
    return [name, plugin.pin?.version ?? '-', plugin.state, plugin.scope, widest, sourceOf(plugin, workspace)];
  });
  const problems = plugins.flatMap((plugin) => plugin.problems);
  return [
    {
      type: 'table',
      columns: ['Plugin', 'Version', 'State', 'Scope', 'Access', 'Source'],
      rows: await Promise.all(rows),
    },
    ...listOf(problems),
  ];
}

export async function inspectViews(
  plugin: AnyPluginInfo,
  workspace: Workspace,
  sandbox: SandboxStatus,
): Promise<View[]> {
  if (plugin.format !== 'claw') return claude.inspectViews(plugin, workspace);
  const { name, state, origins, pin, description, problems } = plugin;
  const rows = [
    ['Plugin', `${name} (${state})`],
    ['Source', sourceOf(plugin, workspace)],
    ['Named in', origins.map((origin) => shortPath(origin, workspace)).join(', ')],
    ...(pin
      ? [
          ['Package', `${pin.package} ${pin.version}`],
          ['Integrity', pin.integrity],
        ]
      : []),
    ['Log', shortPath(logFileOf(workspace, name), workspace)],
  ];
  return [
    { type: 'table', rows },
    ...(description ? accessViews({ ...description, problems }, sandbox) : listOf(problems)),
  ];
}

function sourceOf({ entry }: PluginInfo, workspace: Workspace): string {
  return isLocal(entry) ? shortPath(entry.source, workspace) : entry.source;
}

function listOf(items: string[]): View[] {
  return items.length === 0 ? [] : [{ type: 'list', items }];
}
