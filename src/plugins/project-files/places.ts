import path from 'node:path';
import { foldersDownTo, isInside } from '../../lib/files/paths.ts';
import { claudeDir, type Workspace } from '../../sdk/index.ts';

/** Later wins. */
const CONFIG_FOLDER_NAMES = ['.claude', '.claw'];

/** A folder that may hold the person's Markdown files. */
export interface SourceFolder {
  folder: string;
  scope: 'user' | 'project';
  /** A link or an import that leaves this folder needs trust. */
  boundary: string;
}

export function userPlaces(workspace: Workspace): SourceFolder[] {
  const { stateDir, root } = workspace;
  return [claudeDir(workspace), stateDir].map((folder) => ({ folder, scope: 'user', boundary: root }));
}

export function projectPlace(folder: string, { root }: Workspace): SourceFolder {
  return { folder, scope: 'project', boundary: isInside(root, folder) ? folder : root };
}

export function configPlacesIn(place: SourceFolder): SourceFolder[] {
  return CONFIG_FOLDER_NAMES.map((name) => ({ ...place, folder: path.join(place.folder, name) }));
}

/** The `.claude` and `.claw` folders from the project's root down to the working directory. */
export function projectConfigPlaces(workspace: Workspace): SourceFolder[] {
  const ofUser = userPlaces(workspace).map(({ folder }) => folder);
  return foldersDownTo(workspace.cwd)
    .filter((folder) => isInside(folder, workspace.root))
    .flatMap((folder) => configPlacesIn(projectPlace(folder, workspace)))
    .filter(({ folder }) => !ofUser.includes(folder));
}
