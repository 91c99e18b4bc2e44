import path from 'node:path';
import { messageOf } from '../../../sdk/errors.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { statOf } from '../../../sdk/paths.ts';
import type { Boundary } from '../../permissions/contract.ts';
import type { GuardedPaths } from './git-paths.ts';
import { disarmNewRepository, toWatch, undoStrays, type Watched } from './strays.ts';

const PATROL_INTERVAL_MS = 200;

type Note = (sentence: string) => void;

/** How things stood before some work began. It is plain data, so that another process can restore it. */
export interface Baseline {
  watched: Watched[];
  /** Whether a repository that appears at the root is new, and has yet to be checked. */
  lacksRepository: boolean;
}

export function takeBaseline({ root }: Workspace, boundary: Boundary, nested: GuardedPaths): Baseline {
  const { protectedPaths, unusualPaths = [], writable } = boundary;
  if (writable.length === 0) return { watched: [], lacksRepository: false };
  // With a HEAD, the project's own folder could pass for a repository, whose config is not protected.
  const absent = [...unusualPaths, ...nested.unusualPaths, path.join(root, 'HEAD')];
  return {
    watched: toWatch(absent, [...protectedPaths, ...unusualPaths, ...nested.protectedPaths], writable),
    lacksRepository: !hasRepository(root),
  };
}

/** Undoes the changes that no mount could prevent. It may be called again. */
export async function restoreBaseline(workspace: Workspace, baseline: Baseline, note: Note): Promise<void> {
  try {
    undoStrays(baseline.watched).forEach(note);
    if (!baseline.lacksRepository) return;
    const notes = await disarmNewRepository(workspace);
    notes.forEach(note);
    baseline.lacksRepository = !hasRepository(workspace.root);
  } catch (error) {
    note(`A protected path could not be put back as it was: ${messageOf(error)}. Tell the user.`);
  }
}

function hasRepository(root: string): boolean {
  return statOf(path.join(root, '.git')) !== undefined;
}

/**
 * A `commondir` file would send git to another config. Nobody else makes one in a main git folder, so it is watched for
 * as long as the sandbox lives. The returned function takes a last look and ends that.
 */
export function patrolGitRedirects({ writable }: Boundary, nested: GuardedPaths, note: Note): () => void {
  const redirects = nested.unusualPaths.filter((file) => file.endsWith('/commondir'));
  const watched = toWatch(redirects, [], writable);
  const check = (): void => undoStrays(watched).forEach(note);
  const timer = redirects.length > 0 ? setInterval(check, PATROL_INTERVAL_MS).unref() : undefined;
  return () => {
    clearInterval(timer);
    check();
  };
}
