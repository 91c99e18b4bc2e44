import path from 'node:path';
import { messageOf } from '../../../sdk/errors.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { statOf } from '../../../sdk/paths.ts';
import type { Boundary } from '../../permissions/contract.ts';
import type { GuardedPaths } from './git-paths.ts';
import { disarmNewRepository, watchForStrays } from './strays.ts';

const PATROL_INTERVAL_MS = 200;

type Note = (sentence: string) => void;

/** Call it before a command, and what it returns afterwards. That undoes the changes that no mount could prevent. */
export function watchWork(
  workspace: Workspace,
  boundary: Boundary,
  nested: GuardedPaths,
  note: Note,
): () => Promise<void> {
  const { protectedPaths, unusualPaths = [], writable } = boundary;
  if (writable.length === 0) return async () => {};
  // With a HEAD, the project's own folder could pass for a repository, whose config is not protected.
  const absent = [...unusualPaths, ...nested.unusualPaths, path.join(workspace.root, 'HEAD')];
  const undo = watchForStrays(absent, [...protectedPaths, ...nested.protectedPaths], writable);
  const wasRepository = statOf(path.join(workspace.root, '.git')) !== undefined;
  return async () => {
    try {
      undo().forEach(note);
      if (!wasRepository) (await disarmNewRepository(workspace)).forEach(note);
    } catch (error) {
      note(`A protected path could not be put back as it was: ${messageOf(error)}. Tell the user.`);
    }
  };
}

/**
 * A `commondir` file would send git to another config. Nobody else makes one in a main git folder, so it is watched for
 * as long as the sandbox lives. The returned function takes a last look and ends that.
 */
export function patrolGitRedirects({ writable }: Boundary, nested: GuardedPaths, note: Note): () => void {
  const redirects = nested.unusualPaths.filter((file) => file.endsWith('/commondir'));
  const undo = watchForStrays(redirects, [], writable);
  const check = (): void => undo().forEach(note);
  const timer = redirects.length > 0 ? setInterval(check, PATROL_INTERVAL_MS).unref() : undefined;
  return () => {
    clearInterval(timer);
    check();
  };
}
