import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { lock } from 'proper-lockfile';
import { replaceFile } from '../../sdk/files/replace-file.ts';
import type { Json, SettingKey, SettingsScope, Workspace } from '../../sdk/index.ts';
import { isInside, realPath, statOf } from '../../sdk/paths.ts';
import { readText } from './data-file.ts';
import { valueAt, type Entry } from './entries.ts';
import { editJson, parseTypedJson } from './json-text.ts';
import { readLayer } from './layers.ts';
import { scopeFile, type ConfigFile } from './places.ts';

export interface Change {
  file: ConfigFile;
  key: string[];
  update(saved: Json | undefined): Json | undefined;
  /** A value that the person has spelled out, and so trusts even if the file held it already. */
  chosen?: Json;
}

export function keyParts(key: SettingKey): string[] {
  const parts = typeof key === 'string' ? key.split('.') : [...key];
  if (parts.some((part) => part === '' || part === '__proto__'))
    throw new Error(`"${parts.join('.')}" is not a setting.`);
  return parts;
}

/** The files that hold a key in a scope. A new value goes in the first, and a removal reaches them all. */
export function filesFor(scope: SettingsScope, key: string[], workspace: Workspace): ConfigFile[] {
  const file = scopeFile(scope, workspace);
  if (scope !== 'project' || key[0] !== 'mcpServers') return [file];
  return [{ ...file, path: path.join(workspace.root, '.mcp.json') }, file];
}

/** Keeps other claws from changing settings or trust meanwhile. */
export async function withSettingsLock<T>({ stateDir }: Workspace, work: () => Promise<T>): Promise<T> {
  fs.mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const release = await lock(path.join(stateDir, 'settings'), {
    realpath: false,
    retries: { retries: 300, minTimeout: 10, maxTimeout: 100 },
    onCompromised() {},
  });
  try {
    return await work();
  } finally {
    await release().catch(() => {});
  }
}

/** Validates and writes a change. It resolves to the entries that the person has thereby asked for. */
export async function saveChange(change: Change, workspace: Workspace): Promise<Entry[]> {
  const { file, key } = change;
  const target = realPath(file.path);
  const stats = statOf(target);
  let text = '';
  let data: Json | undefined;
  const before = await readLayer(file, workspace, () => {
    text = stats?.isFile() ? readText(target) : '';
    return (data = parseTypedJson(text));
  });
  const value = change.update(valueAt(data, key));
  const isChosen = (entry: Entry): boolean =>
    isDeepStrictEqual(entry.key, key) && isDeepStrictEqual(entry.value, change.chosen);
  if (isDeepStrictEqual(value, valueAt(data, key))) return before.entries.filter(isChosen);

  const after = await readLayer(file, workspace, () =>
    parseTypedJson((text = editJson(text.trim() ? text : '{}\n', key, value))),
  );
  const [problem] = [
    ...after.warnings.filter((warning) => !before.warnings.includes(warning)),
    ...after.unknownKeys
      .filter((unknown) => !before.unknownKeys.includes(unknown))
      .map((unknown) => `${unknown} is not a setting.`),
  ];
  if (problem !== undefined) throw new Error(problem.replace(/ It is skipped\.|, and is ignored/, ''));
  if (file.inProject && !isInside(target, workspace.root)) {
    throw new Error(`${file.path} is a link that leaves the project, so claw will not write to it. Edit it yourself.`);
  }

  const isLocal = path.basename(file.path) === 'settings.local.json';
  const isPrivate = !stats?.isFile() && (isLocal || !file.inProject);
  replaceFile(target, Buffer.from(text), workspace.stateDir, isPrivate ? 0o600 : undefined);
  if (isLocal && path.basename(path.dirname(target)) === '.claw') keepOutOfGit(target);
  const held = new Set(before.entries.map((entry) => JSON.stringify([entry.key, entry.value])));
  return after.entries.filter((entry) => isChosen(entry) || !held.has(JSON.stringify([entry.key, entry.value])));
}

function keepOutOfGit(file: string): void {
  const ignoreFile = path.join(path.dirname(file), '.gitignore');
  const isTaken = fs.lstatSync(ignoreFile, { throwIfNoEntry: false }) !== undefined;
  if (!isTaken) fs.writeFileSync(ignoreFile, `/${path.basename(file)}\n/.gitignore\n`);
}
