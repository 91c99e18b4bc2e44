// A command that makes the working directory a project of its own would shed the restrictions of the project around it.
import fs from 'node:fs';
import * as z from 'zod';
import { ifPresent } from '../../../lib/files/disk.ts';
import { parseObject } from '../../../lib/json.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { SettingEntry } from '../entries.ts';
import { baselineFiles } from '../places.ts';

export const ROOT_KEY = 'root';

/** The restriction that a working directory belongs to its project. */
export function rootEntry({ cwd, root }: Workspace): SettingEntry {
  return { key: [ROOT_KEY], value: root, isItem: false, source: cwd, folder: root, inProject: true };
}

/** The root that a baseline holds for a working directory. */
export function pinnedRoot(stateDir: string, cwd: string): string | undefined {
  for (const file of baselineFiles(stateDir)) {
    const text = ifPresent(() => fs.readFileSync(file, 'utf8')) ?? '';
    if (!text.includes(JSON.stringify(cwd))) continue;
    const schema = z.object({ root: z.string(), restrictions: z.array(z.object({ source: z.string() })) });
    const baseline = schema.safeParse(parseObject(text)).data;
    if (baseline?.restrictions.some(({ source }) => source === cwd)) return baseline.root;
  }
  return undefined;
}
