// What the model would otherwise spend its first request on finding out.
import path from 'node:path';
import { entriesIn } from '../../lib/files/disk.ts';
import { foldersDownTo, isInside, shortPath, statOf } from '../../lib/files/paths.ts';
import { spelledOut } from '../../lib/text/plain-text.ts';
import { clipText } from '../../lib/text/strings.ts';
import type { Workspace } from '../../sdk/index.ts';
import { nodePackageIn, otherManagersIn } from '../config/package-managers.ts';
import { readGitOutputs } from '../git/read-git.ts';

const MAX_FILES = 30;
const MAX_SCRIPTS = 12;
const MAX_NAME_CHARS = 40;
const MAX_STATUS_LINES = 30;
const MAX_STATUS_CHARS = 2000;
const COMMITS = 3;
const MAX_COMMIT_CHARS = 80;
const ENVIRONMENT_FOLDERS = ['.venv', 'venv', 'env'];

export interface ProjectStateSources {
  workspace: Workspace;
  isHidden(file: string): boolean;
  mask(text: string): string;
}

export async function describeProjectState(sources: ProjectStateSources): Promise<string | undefined> {
  const { workspace } = sources;
  const git = readGitOutputs(workspace, [
    ['log', `-${COMMITS}`, '--no-show-signature', '--format=%h %s'],
    ['status', '--short', '--branch'],
  ]);
  const folders = foldersDownTo(workspace.cwd)
    .filter((folder) => folder === workspace.cwd || isInside(folder, workspace.root))
    .reverse();
  const local = [
    describeFiles(sources),
    await describeManagers(folders, sources),
    describeEnvironment(folders, workspace),
  ];
  const [log, status] = await git;
  // Masked before they are cut, which could hide a secret's shape.
  const commits = log ? sources.mask(log).trimEnd().split('\n') : [];
  const lines = [
    ...local,
    commits.length > 0 &&
      `Recent commits:\n${commits.map((line) => spelledOut(line.slice(0, MAX_COMMIT_CHARS))).join('\n')}`,
    status && describeStatus(status),
  ].filter(Boolean);
  return lines.length === 0 ? undefined : `At the start (not kept up to date):\n${lines.join('\n')}`;
}

/** A home folder is no project, and what is in it is the person's own business. */
function describeFiles({ workspace: { cwd, home }, isHidden }: ProjectStateSources): string | undefined {
  if (cwd === home) return undefined;
  const entries = entriesIn(cwd)
    .filter(({ name }) => !name.startsWith('.'))
    .sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()));
  const names = entries
    .slice(0, MAX_FILES)
    .filter(({ name }) => !isHidden(path.join(cwd, name)))
    .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
  return names.length === 0 ? undefined : `Files: ${listOf(names, entries.length - MAX_FILES)}`;
}

async function describeManagers(folders: string[], { isHidden }: ProjectStateSources): Promise<string | undefined> {
  const managers = otherManagersIn(folders);
  const node = await nodePackageIn(folders.filter((folder) => !isHidden(path.join(folder, 'package.json'))));
  if (node !== undefined) {
    const scripts = listOf(node.scripts.slice(0, MAX_SCRIPTS), node.scripts.length - MAX_SCRIPTS);
    managers.unshift(`${node.manager}${scripts && ` (scripts: ${scripts})`}`);
  }
  return managers.length === 0 ? undefined : `Package manager: ${managers.join(', ')}`;
}

function describeEnvironment(folders: string[], workspace: Workspace): string | undefined {
  const active = workspace.env.VIRTUAL_ENV || workspace.env.CONDA_PREFIX;
  const own = folders
    .flatMap((folder) => ENVIRONMENT_FOLDERS.map((name) => path.join(folder, name)))
    .find((folder) => statOf(path.join(folder, 'pyvenv.cfg')));
  if (own !== undefined && own !== active)
    return `Python environment: ${path.relative(workspace.cwd, own)} (not activated)`;
  return active ? `Python environment: ${spelledOut(shortPath(active, workspace))} (active)` : undefined;
}

function describeStatus(output: string): string {
  const lines = output.trimEnd().split('\n');
  const more = lines.length > MAX_STATUS_LINES ? `\n(and ${lines.length - MAX_STATUS_LINES} more)` : '';
  return `Git status:\n${clipText(lines.slice(0, MAX_STATUS_LINES).join('\n'), MAX_STATUS_CHARS)}${more}`;
}

function listOf(names: string[], more: number): string {
  return `${names.map((name) => spelledOut(name.slice(0, MAX_NAME_CHARS))).join(' ')}${more > 0 ? ` and ${more} more` : ''}`;
}
