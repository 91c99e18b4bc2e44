import { nearest } from '../../lib/text/nearest.ts';
import type { SettingOrigin } from '../../sdk/index.ts';
import { settingsSchema } from '../../sdk/settings/index.ts';
import { CLAUDE_NAMES } from './claude-keys.ts';

/** The origins at a key or below it, in the order of their keys. It throws if claw has no such setting. */
export function lookUp(origins: SettingOrigin[], typed: string): SettingOrigin[] {
  const key = [...CLAUDE_NAMES].find(([, other]) => other === typed)?.[0] ?? typed;
  const known = Object.keys(settingsSchema.shape);
  const [name = ''] = key.split('.');
  if (key !== '' && !known.includes(name)) {
    const meant = nearest(name, known);
    throw new Error(`${name} is not a setting. ${meant ? `Did you mean ${meant}?` : `They are: ${known.join(', ')}.`}`);
  }
  return origins
    .filter((origin) => key === '' || `${origin.key}.`.startsWith(`${key}.`) || key.startsWith(`${origin.key}.`))
    .toSorted((a, b) => a.key.localeCompare(b.key, 'en'));
}
