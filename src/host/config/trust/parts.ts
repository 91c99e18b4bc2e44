import path from 'node:path';
import { lazy } from '../../../lib/async/lazy.ts';
import { isInside, shortPath } from '../../../lib/files/paths.ts';
import type { Json, TrustClaim, Workspace } from '../../../sdk/index.ts';
import { mapText, namesCode, type SettingEntry } from '../entries.ts';
import { isCode, ownConfigFiles } from '../places.ts';
import { describePluginEntry, isInstalled } from '../plugin-entries.ts';
import { lockFileOf } from '../plugin-store.ts';
import { fingerprint } from './fingerprint.ts';
import { modulesBeside, pathsWrittenIn, withImports } from './imports.ts';
import { scriptsOf, scriptsOfLines, type Reach, type Scripts } from './named-files.ts';
import { couldGuard, describeEntry, describeRemoval } from './widening.ts';

/** Trust is bound to `content`, and to the content of `files`. */
export interface Binding {
  content: Json;
  files: string[];
}

/** Something in the config that has no effect until the person agrees. Each part is trusted by itself. */
export interface ConfigPart extends Binding {
  /** Names the part in any copy of the project, whatever its files hold. */
  id: string;
  /** The file that holds it, or `flag`. */
  source: string;
  kind: 'code' | 'setting' | 'claim' | 'removal';
  /** A project's part needs recorded trust. The user's own waits only if a command may have changed it. */
  needsTrust: boolean;
  /** Whether it came from a flag. */
  isPassed?: boolean;
  /** All the files that decide what it does, those outside the workspace included. */
  dependencies(): string[];
  /** What a record of version 1 may be bound to instead, since it also covered plain arguments. */
  formerBinding?(): Binding | undefined;
  /** What it would do. */
  lines: string[];
  /** Whether it might refuse calls or prompts. */
  couldGuard: boolean;
  /** Whether only the terminal UI uses it, so that a headless run misses nothing without it. */
  isForTerminal?: boolean;
}

export async function settingPart(entry: SettingEntry, workspace: Workspace): Promise<ConfigPart> {
  const { source, key, value, inProject, plugin } = entry;
  const scripts = await scriptsOf(entry, workspace);
  // Trusted code may compute what it likes, but the scripts that it names can change without it.
  const isComputed = inProject && isCode(source);
  // A plugin's entries hold its folder's path, and their trust must hold in another copy of the project.
  const content = plugin ? mapText(value, key, (text) => text.replaceAll(workspace.root, '\0')) : value;
  const binding = bind(scripts, (files) => [key, isComputed ? namesOf(files, workspace) : content]);
  const others = [
    ...(!inProject && path.isAbsolute(source) ? (plugin?.configFiles ?? [source]) : []),
    ...(inProject && isInstalled(entry) ? [lockFileOf(workspace, 'project')] : []),
  ];
  return {
    ...binding,
    id: idOf(source, [key, content], workspace),
    source,
    kind: 'setting',
    needsTrust: inProject && !(isComputed && binding.files.length === 0),
    isPassed: !inProject && !ownConfigFiles(workspace).some((file) => file.path === source),
    dependencies: () => [...binding.dependencies(), ...others],
    lines: describePluginEntry(entry) ?? describeEntry(entry),
    couldGuard: couldGuard(entry),
    isForTerminal: key[0] === 'statusLine',
  };
}

/** The hooks, servers and plugins among some entries. */
export function partsThatRun(entries: SettingEntry[], workspace: Workspace): Promise<ConfigPart[]> {
  return Promise.all(entries.filter(namesCode).map((entry) => settingPart(entry, workspace)));
}

/** `loaded` are the files that it turned out to load when it last ran. */
export function codePart(source: string, loaded: string[], workspace: Workspace): ConfigPart {
  const [, ...imports] = withImports([source]);
  const mentioned = pathsWrittenIn(source).filter((other) => !imports.includes(other));
  return {
    id: idOf(source, null, workspace),
    source,
    kind: 'code',
    content: null,
    files: [source, ...imports, ...loaded],
    needsTrust: true,
    dependencies: () => [],
    lines: [
      `runs as code${imports.length > 0 ? `, with ${namesOf(imports, workspace)}` : ''}, and may set anything`,
      ...mentioned.map((other) => `names ${shortPath(other, workspace)}`),
    ],
    couldGuard: true,
  };
}

export async function claimPart(claim: TrustClaim, workspace: Workspace): Promise<ConfigPart> {
  const { source, description, commands = [], coversFile } = claim;
  const binding = bind(await scriptsOfLines(commands, workspace), () => [description, commands]);
  return {
    ...binding,
    id: idOf(source, binding.content, workspace),
    source,
    kind: 'claim',
    needsTrust: claim.isUsers !== true,
    dependencies: () => [...binding.dependencies(), ...(coversFile ? [source] : [])],
    lines: [description],
    couldGuard: false,
  };
}

/** The end of a restriction that its file no longer holds. */
export function removalPart(entry: SettingEntry, workspace: Workspace): ConfigPart {
  const content = [entry.key, entry.value];
  return {
    id: idOf(entry.source, ['removal', content], workspace),
    source: entry.source,
    kind: 'removal',
    content,
    files: [],
    needsTrust: true,
    dependencies: () => [],
    lines: describeRemoval(entry),
    couldGuard: false,
  };
}

function bind(
  scripts: Scripts,
  contentFor: (files: string[]) => Json,
): Binding & Pick<ConfigPart, 'dependencies' | 'formerBinding'> {
  const to = (reach: Reach): Binding => {
    const files = scripts.inWorkspace(reach);
    return { content: contentFor(files), files };
  };
  const binding = to('run');
  const run = scripts.direct('run');
  return {
    ...binding,
    formerBinding: () => unlessTooLarge(() => to('named')),
    dependencies: lazy(() => [
      ...new Set([
        ...binding.files,
        ...(unlessTooLarge(() => scripts.everywhere()) ?? run),
        ...run.flatMap(modulesBeside),
      ]),
    ]),
  };
}

/** A large program that trust is not bound to is no reason to stop. */
function unlessTooLarge<T>(list: () => T): T | undefined {
  try {
    return list();
  } catch {
    return undefined;
  }
}

function idOf(source: string, content: Json, { root }: Workspace): string {
  return fingerprint([isInside(source, root) ? path.relative(root, source) : source, content]);
}

function namesOf(files: string[], workspace: Workspace): string {
  return files.map((file) => shortPath(file, workspace)).join(', ');
}
