import path from 'node:path';
import { readText } from '../../lib/files/disk.ts';
import { statOf } from '../../lib/files/paths.ts';
import { isObject } from '../../lib/json.ts';
import { parseJson } from './data-file.ts';

/** For each language, the files that tell its package manager or build tool, the most telling first. */
const NODE_MANAGERS = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'bun.lockb': 'bun',
  'package-lock.json': 'npm',
};
const OTHER_MANAGERS: Record<string, string>[] = [
  {
    'uv.lock': 'uv',
    'poetry.lock': 'poetry',
    'pdm.lock': 'pdm',
    'pixi.lock': 'pixi',
    Pipfile: 'pipenv',
    'environment.yml': 'conda',
    'requirements.txt': 'pip',
  },
  { 'deno.json': 'deno' },
  { 'Cargo.toml': 'cargo' },
  { 'go.mod': 'go' },
  { Gemfile: 'bundler' },
  { 'composer.json': 'composer' },
  { 'mix.exs': 'mix' },
  { 'Package.swift': 'swift' },
  { mvnw: './mvnw', gradlew: './gradlew', 'pom.xml': 'maven', 'build.gradle': 'gradle', 'build.gradle.kts': 'gradle' },
];

export interface NodePackage {
  manager: string;
  scripts: string[];
}

/** The nearest package.json in `folders`, which go from the nearest to the root. A workspace's lock file lies further up. */
export async function nodePackageIn(folders: readonly string[]): Promise<NodePackage | undefined> {
  const files = folders.map((folder) => path.join(folder, 'package.json')).filter((file) => statOf(file)?.isFile());
  const manifests = await Promise.all(files.map(fieldsOf));
  if (manifests[0] === undefined) return undefined;
  const named = manifests.map(({ packageManager }) => packageManager).find((field) => typeof field === 'string');
  const { scripts } = manifests[0];
  return {
    manager: /^(npm|pnpm|yarn|bun)@/.exec(named ?? '')?.[1] ?? managerIn(folders, NODE_MANAGERS) ?? 'npm',
    scripts: isObject(scripts) ? Object.keys(scripts) : [],
  };
}

export function otherManagersIn(folders: readonly string[]): string[] {
  return OTHER_MANAGERS.flatMap((table) => managerIn(folders, table) ?? []);
}

function managerIn(folders: readonly string[], table: Record<string, string>): string | undefined {
  return folders.flatMap((folder) => Object.entries(table).filter(([name]) => statOf(path.join(folder, name))))[0]?.[1];
}

/** Not with zod, since this comes before the first request. */
async function fieldsOf(file: string): Promise<Record<string, unknown>> {
  try {
    const data = await parseJson(readText(file));
    return isObject(data) ? data : {};
  } catch {
    return {};
  }
}
