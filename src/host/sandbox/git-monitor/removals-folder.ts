import path from 'node:path';
import type { Workspace } from '../../../sdk/index.ts';

/** Holds what was taken out of git's folder, until the person has answered. Each start looks here, so this loads nothing. */
export function removalsFolder({ projectStateDir }: Workspace): string {
  return path.join(projectStateDir, 'removed-from-git');
}
