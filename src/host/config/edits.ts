import type { Json, RuleList, SettingKey, SettingsApi, SettingsScope, Workspace } from '../../sdk/index.ts';
import { parseRule, splitRules } from './permission-rule.ts';
import { filesFor, findConfigFiles, scopeFile, type ConfigFile } from './places.ts';

/** A change to one value in one file. */
export interface Edit {
  file: ConfigFile;
  key: string[];
  update(saved: Json | undefined): Json | undefined;
  /** A value that the person has spelled out, and so trusts even if the file held it already. */
  chosen?: Json;
}

export function setting(workspace: Workspace, ...[scope, name, value]: Parameters<SettingsApi['set']>): Edit[] {
  const key = keyParts(name);
  const change = typeof value === 'function' ? { update: value } : { update: () => value, chosen: value };
  const files = filesFor(scope, key, workspace).slice(0, value === undefined ? undefined : 1);
  return files.map((file) => ({ file, key, ...change }));
}

export function addingRule(workspace: Workspace, list: RuleList, text: string, scope: SettingsScope): Edit[] {
  const file = scopeFile(scope, workspace);
  return splitRules(text)
    .map((rule) => parseRule(rule).text)
    .map((rule) => ({
      file,
      key: ['permissions', list],
      update: (saved) => [...new Set([...listOf(saved), rule])],
      chosen: rule,
    }));
}

export function removingRule(workspace: Workspace, text: string): Edit[] {
  const rule = text.trim();
  const update = (saved: Json | undefined): Json | undefined =>
    listOf(saved).includes(rule) ? listOf(saved).filter((other) => other !== rule) : saved;
  return findConfigFiles(workspace)
    .filter((file) => /\/settings(\.local)?\.json$/.test(file.path))
    .flatMap((file) => ['allow', 'ask', 'deny'].map((list) => ({ file, key: ['permissions', list], update })));
}

function keyParts(key: SettingKey): string[] {
  const parts = typeof key === 'string' ? key.split('.') : [...key];
  if (parts.includes('') || parts.includes('__proto__')) throw new Error(`"${parts.join('.')}" is not a setting.`);
  return parts;
}

function listOf(saved: Json | undefined): Json[] {
  return Array.isArray(saved) ? saved : [];
}
