// What the config and permissions commands show, the same on the command line and in a session.
import { shortPath } from '../../../lib/files/paths.ts';
import { valueText, type Json } from '../../../lib/json.ts';
import { nearest } from '../../../lib/text/nearest.ts';
import type { SettingsApi, SettingsScope, View, Workspace } from '../../../sdk/index.ts';

export const SCOPES: readonly SettingsScope[] = ['local', 'project', 'user'];

const SCOPE_FILES: Record<SettingsScope, string> = {
  local: '.claw/settings.local.json',
  project: '.claw/settings.json',
  user: 'your own settings.json',
};

interface Project {
  settings: SettingsApi;
  workspace: Workspace;
}

export async function settingsViews(project: Project, key = ''): Promise<View[]> {
  const origins = await project.settings.lookUp(key);
  if (origins.length === 0) return [{ type: 'text', text: `${key} is not set.` }, ...pendingViews(project.settings)];
  const rows = origins.map((origin) => [
    origin.key,
    valueText(origin.value),
    shortPath(origin.source, project.workspace),
  ]);
  return [{ type: 'table', columns: ['Setting', 'Value', 'From'], rows }, ...pendingViews(project.settings)];
}

/** `mode` is the session's, where that may differ from the saved one. */
export async function permissionsViews({ settings, workspace }: Project, mode?: string): Promise<View[]> {
  const [saved] = await settings.lookUp('permissionMode');
  const rules = await settings.lookUp('permissions');
  const from = (source: string): string => shortPath(source, workspace);
  const modeRow =
    saved === undefined || (mode !== undefined && mode !== saved.value)
      ? ['mode', mode ?? '', 'this session']
      : ['mode', valueText(saved.value), from(saved.source)];
  const rows = ['deny', 'ask', 'allow', 'additionalDirectories'].flatMap((list) =>
    rules
      .filter(({ key }) => key === `permissions.${list}`)
      .map(({ value, source }) => [list === 'additionalDirectories' ? 'folder' : list, valueText(value), from(source)]),
  );
  return [{ type: 'table', columns: ['Kind', 'Value', 'From'], rows: [modeRow, ...rows] }, ...pendingViews(settings)];
}

function pendingViews(settings: SettingsApi): View[] {
  const { pending } = settings.trust();
  return pending.length === 0
    ? []
    : [{ type: 'list', title: 'Not in force until you run "claw trust":', items: pending }];
}

/** Saves or removes a value. It resolves to a report with what is now in force, since a later layer may still win. */
export async function saveSetting(
  project: Project,
  scope: SettingsScope,
  key: string,
  value: Json | undefined,
): Promise<View[]> {
  await project.settings.lookUp(key);
  await project.settings.set(scope, key, value);
  const file = scope === 'project' && key.startsWith('mcpServers') ? '.mcp.json' : SCOPE_FILES[scope];
  const text = value === undefined ? `${key} is no longer set in ${file}.` : `Saved ${key} in ${file}.`;
  return [{ type: 'text', text }, ...(await settingsViews(project, key)).slice(0, 1)];
}

/** It throws an error that says why, if the rule cannot be removed. */
export async function dropRule({ settings, workspace }: Project, rule: string): Promise<string> {
  const wasSaved = await settings.removeRule(rule);
  const rules = await settings.lookUp('permissions');
  const kept = rules.find(({ value }) => value === rule.trim());
  if (kept !== undefined)
    throw new Error(
      `${rule} comes from ${shortPath(kept.source, workspace)}, which claw does not edit. Remove it there.`,
    );
  if (wasSaved) return `Removed ${rule}.`;
  const meant = nearest(
    rule,
    rules.map(({ value }) => valueText(value)),
  );
  throw new Error(`There is no rule ${rule}.${meant ? ` Did you mean ${meant}?` : ''}`);
}
