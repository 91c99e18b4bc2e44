import { distance } from 'fastest-levenshtein';
import type { Json } from '../../sdk/index.ts';
import { hookSettings } from '../../sdk/settings/hooks.ts';
import { settingsSchema } from '../../sdk/settings/index.ts';
import { valueAt } from './entries.ts';

/** The keys that parsing dropped, since the schema does not know them. */
export function keysLeftOut(written: Json | undefined, parsed: Json | undefined, key: string[] = []): string[][] {
  if (typeof written !== 'object' || written === null || typeof parsed !== 'object') return [];
  return Object.entries(written).flatMap(([name, value]) => {
    const kept = valueAt(parsed, [name]);
    return kept === undefined && value !== undefined ? [[...key, name]] : keysLeftOut(value, kept, [...key, name]);
  });
}

/**
 * The advice for an unknown key that looks like a slip, which could quietly drop a rule or a guard. Other unknown keys
 * are likely Claude Code's, and are not worth a word at each start.
 */
export function hintFor(key: string[]): string | undefined {
  const name = key.at(-1)?.toLowerCase() ?? '';
  const parent = key.slice(0, -1).join('.');
  const isSlipOf = (known: string): boolean =>
    distance(name, known.toLowerCase()) <= (known.length > 6 || parent === 'permissions' ? 2 : 1);
  const sections = new Map([
    ['', Object.keys(settingsSchema.shape)],
    ['permissions', Object.keys(settingsSchema.shape.permissions.unwrap().shape)],
    ['hooks', Object.keys(hookSettings.shape)],
  ]);
  const meant = sections.get(parent)?.find(isSlipOf);
  if (meant !== undefined) return `Did you mean ${meant}?`;
  if (parent !== '') return undefined;
  if (name === '$import') return 'Import other files in plugins.config.ts.';
  if (name === 'disallowedtools') return 'Did you mean permissions.deny?';
  const [section] = [...sections].find(([, names]) => names.some((known) => known.toLowerCase() === name)) ?? [];
  return section && `It belongs under ${section}.`;
}
