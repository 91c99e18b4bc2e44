import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readText } from '../../lib/files/disk.ts';
import { withFileLock } from '../../lib/files/file-lock.ts';
import { isInside, realPath, statOf } from '../../lib/files/paths.ts';
import { replaceFile } from '../../lib/files/replace-file.ts';
import type { Json, Workspace } from '../../sdk/index.ts';
import type { Edit } from './edits.ts';
import { valueAt, type SettingEntry } from './entries.ts';
import { editJson, parseTypedJson } from '../../lib/json-text.ts';
import { readLayer, type Layer } from './layers.ts';
import type { ConfigFile } from './places.ts';

/** Keeps other claws from changing settings or trust meanwhile. */
export function withSettingsLock<T>({ stateDir }: Workspace, work: () => Promise<T>): Promise<T> {
  return withFileLock(path.join(stateDir, 'settings'), work);
}

/** Validates and writes an edit. `asked` are the entries that the person has thereby asked for. */
export async function saveEdit(edit: Edit, workspace: Workspace): Promise<{ changed: boolean; asked: SettingEntry[] }> {
  const { file, key } = edit;
  let text = '';
  let saved: Json | undefined;
  const before = await readLayer(file, workspace, () => {
    text = statOf(file.path)?.isFile() ? readText(file.path) : '';
    return (saved = parseTypedJson(text));
  });
  const value = edit.update(valueAt(saved, key));
  const isChosen = (entry: SettingEntry): boolean => isDeepStrictEqual([entry.key, entry.value], [key, edit.chosen]);
  if (isDeepStrictEqual(value, valueAt(saved, key))) return { changed: false, asked: before.entries.filter(isChosen) };

  const after = await readLayer(file, workspace, () => {
    text = editJson(text.trim() === '' ? '{}\n' : text, key, value);
    return parseTypedJson(text);
  });
  refuseNewFaults(before, after);
  write(file, text, workspace);
  const held = new Set(before.entries.map((entry) => JSON.stringify([entry.key, entry.value])));
  const isNew = (entry: SettingEntry): boolean => !held.has(JSON.stringify([entry.key, entry.value]));
  return { changed: true, asked: after.entries.filter((entry) => isChosen(entry) || isNew(entry)) };
}

/** What would be skipped when read is not worth saving. */
function refuseNewFaults(before: Layer, after: Layer): void {
  const warning = after.warnings.find((text) => !before.warnings.includes(text));
  if (warning !== undefined) throw new Error(warning.replace(/ It is skipped\.|, and is ignored/, ''));
  const unknown = after.unknownKeys.find((key) => !before.unknownKeys.includes(key));
  if (unknown !== undefined) throw new Error(`${unknown} is not a setting.`);
}

function write(file: ConfigFile, text: string, { root, stateDir }: Workspace): void {
  const target = realPath(file.path);
  if (file.inProject && !isInside(target, root)) {
    throw new Error(`${file.path} is a link that leaves the project, so claw will not write to it. Edit it yourself.`);
  }
  const isLocal = target.endsWith('/.claw/settings.local.json');
  const isPrivate = !statOf(target)?.isFile() && (isLocal || !file.inProject);
  replaceFile(target, Buffer.from(text), stateDir, isPrivate ? 0o600 : undefined);
  const ignoreFile = path.join(path.dirname(target), '.gitignore');
  if (isLocal && fs.lstatSync(ignoreFile, { throwIfNoEntry: false }) === undefined) {
    fs.writeFileSync(ignoreFile, '/settings.local.json\n/.gitignore\n');
  }
}
