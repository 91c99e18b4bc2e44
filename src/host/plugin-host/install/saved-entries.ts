import path from 'node:path';
import type { Json, SettingsScope } from '../../../sdk/index.ts';
import { scopeFile } from '../../config/places.ts';
import type { PluginHostServices } from '../contract.ts';
import { longForm, sourceIn, type PluginEntryInput } from '../store/entries.ts';

type Saved = Exclude<PluginEntryInput, string>;

/**
 * Changes the item for one source in one scope's settings file. `change` is given the item if there is one, and
 * returns the item to save or undefined to remove it.
 */
export async function editEntry(
  { config, workspace }: PluginHostServices,
  scope: SettingsScope,
  source: string,
  change: (saved: Saved | undefined) => Saved | undefined,
): Promise<void> {
  const isMatch = (item: PluginEntryInput): boolean =>
    sourceIn(scopeFile(scope, workspace).path, item, workspace) === source;
  await config.set(scope, 'plugins', (saved) => {
    const items = (saved ?? []) as PluginEntryInput[];
    const old = items.find(isMatch);
    const next = change(old === undefined ? undefined : longForm(old));
    const added = next === undefined ? [] : [shortForm(next)];
    const list =
      old === undefined
        ? [...items, ...added]
        : items.flatMap((item) => (item === old ? added : isMatch(item) ? [] : [item]));
    return list.length === 0 ? undefined : (list as Json[]);
  });
}

/** A local plugin's path as a scope's file holds it. A project's is relative, so that it holds for a teammate. */
export function writtenPath({ workspace }: PluginHostServices, scope: SettingsScope, file: string): string {
  return scope === 'user' ? file : `./${path.relative(workspace.root, file)}`.replace(/^\.\/\.\.\//, '../');
}

function shortForm(item: Saved): PluginEntryInput {
  const defined = Object.entries(item).filter(([, value]) => value !== undefined);
  return defined.length === 1 ? item.source : (Object.fromEntries(defined) as Saved);
}
