import path from 'node:path';
import type { Host, Workspace } from '../../../sdk/index.ts';
import { isInside, statOf } from '../../../sdk/paths.ts';
import { PACKAGE_ROOT } from '../../installation.ts';
import type { Boundary } from '../../permissions/contract.ts';
import { isConfigName } from '../../permissions/sensitive-paths.ts';
import { runRoot } from '../run-folder.ts';
import { findNamed } from './folders.ts';
import { findGitPaths, outerGitDir, type GuardedPaths } from './git-paths.ts';
import { GlobMatches, MAX_FOLDERS_OUTSIDE } from './glob-matches.ts';
import { hostSockets, screenSharedFolders } from './host-files.ts';
import type { FileRules } from './mounts.ts';

/** Each takes a mount, and so does each folder above it. */
const MAX_NESTED_CONFIG = 100;

/** The folders that claw gives one sandbox. */
export interface OwnFolders {
  /** Holds its pipes and sockets. It can read this folder, and claw can write it. */
  run: string;
  temp: string | undefined;
  /** For the model's commands, `temp` also shows as /tmp. */
  forCommands: boolean;
}

/** Completes a boundary with what depends on the machine: its repositories, its sockets and what the globs match. */
export class RuleMaker {
  readonly #workspace: Workspace;
  readonly #notify: Host['notify'];
  readonly #nestedPaths = new Map<string, GuardedPaths>();
  readonly #globs = new Map<string, GlobMatches>();
  readonly #outerGitDir: string | undefined;
  #hasWarned = false;

  constructor(workspace: Workspace, notify: Host['notify']) {
    this.#workspace = workspace;
    this.#notify = notify;
    this.#outerGitDir = outerGitDir(workspace.root);
  }

  /** Where the project is writable, so is its git folder. */
  withGitDir(boundary: Boundary): Boundary {
    if (!this.#outerGitDir || !boundary.writable.includes(this.#workspace.root)) return boundary;
    return { ...boundary, writable: [...boundary.writable, this.#outerGitDir] };
  }

  /** The repositories and the config in the writable folders. They are looked for once, so that a command can still remove what an earlier one cloned. */
  nestedPaths({ writable }: Boundary): GuardedPaths {
    const key = [...writable, statOf(path.join(this.#workspace.root, '.git'))?.ino].join('\0');
    const paths = this.#nestedPaths.get(key) ?? findNestedPaths(writable);
    this.#nestedPaths.set(key, paths);
    return paths;
  }

  /** The rules that can be given as paths without looking at the disk. */
  fixedRules(
    boundary: Boundary,
    own: OwnFolders,
  ): Pick<FileRules, 'writable' | 'protectedPaths' | 'hidden' | 'readable'> {
    const nested = this.nestedPaths(boundary);
    // No placeholder stands for a part of a repository that is not there: it would be in the way of `git init`.
    const canBeHeld = (file: string): boolean =>
      !file.includes('/.git/') ||
      Boolean(statOf(file) ?? (file.endsWith('/hooks') && statOf(path.dirname(file))?.isDirectory()));
    return {
      writable: [...boundary.writable, ...(own.temp ? [own.temp] : [])],
      protectedPaths: [
        ...boundary.protectedPaths,
        ...nested.protectedPaths,
        // One that was absent at first may have been made since, by the user.
        ...[...(boundary.unusualPaths ?? []), ...nested.unusualPaths].filter((file) => statOf(file)),
      ].filter(canBeHeld),
      hidden: [...this.#globsOf(boundary.hiddenPaths).plain, runRoot(this.#workspace)],
      // The Node that the launcher fetches lies in the state folder, which is hidden.
      readable: [...(boundary.readable ?? []), this.#workspace.root, own.run, process.execPath, PACKAGE_ROOT],
    };
  }

  linuxRules(boundary: Boundary, own: OwnFolders): FileRules {
    const fixed = this.fixedRules(boundary, own);
    const ownsTmp = own.forCommands && !boundary.writable.some((folder) => isInside('/tmp', folder));
    const inUse = [...boundary.writable, ...fixed.readable];
    const frozen = boundary.protectedGlobs ?? [];
    const hidden = this.#matches(boundary.hiddenPaths, boundary);
    // A file that its name alone denies stays denied wherever its folder goes.
    const denied = this.#globsOf(boundary.hiddenPaths);
    const mayMove = (file: string): boolean =>
      denied.covers(path.join(this.#workspace.root, 'any/where', path.basename(file)));
    return {
      ...fixed,
      ...screenSharedFolders(this.#workspace, inUse, ownsTmp ? own.temp : undefined),
      protectedPaths: [...fixed.protectedPaths, ...this.#globsOf(frozen).plain, ...this.#matches(frozen, boundary)],
      hidden: [...fixed.hidden, ...denied.missingBases(), ...hidden.filter((file) => !mayMove(file))],
      masked: [...hidden.filter(mayMove), ...hostSockets()],
    };
  }

  #globsOf(globs: readonly string[]): GlobMatches {
    const key = globs.join('\0');
    const matches = this.#globs.get(key) ?? new GlobMatches(globs);
    this.#globs.set(key, matches);
    return matches;
  }

  #matches(globs: readonly string[], { writable }: Boundary): string[] {
    const { matches, complete } = this.#globsOf(globs).search([this.#workspace.root, ...writable]);
    if (!complete && !this.#hasWarned) {
      this.#hasWarned = true;
      this.#notify(
        'warning',
        `A deny rule's pattern spans over ${MAX_FOLDERS_OUTSIDE} folders outside the workspace, and the sandbox guards only its matches in the nearest ones. Name the folders to deny.`,
      );
    }
    return matches;
  }
}

function findNestedPaths(writable: readonly string[]): GuardedPaths {
  const workTrees = writable.filter((folder) => !folder.split('/').includes('.git'));
  const { links = [], config = [] } = Object.groupBy(findNamed(workTrees, isConfigName), (file) =>
    path.basename(file) === '.git' ? 'links' : 'config',
  );
  const git = findGitPaths(links);
  return { ...git, protectedPaths: [...git.protectedPaths, ...config.slice(0, MAX_NESTED_CONFIG)] };
}
