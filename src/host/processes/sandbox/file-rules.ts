import path from 'node:path';
import type { Host, Workspace } from '../../../sdk/index.ts';
import { isInside, statOf } from '../../../sdk/paths.ts';
import type { Boundary } from '../../permissions/contract.ts';
import { runRoot } from '../run-folder.ts';
import { findGitPaths, type GitPaths } from './git-paths.ts';
import { HiddenFiles, MAX_FOLDERS_OUTSIDE } from './hidden-files.ts';
import { hostSockets, screenSharedFolders } from './host-files.ts';
import type { FileRules } from './mounts.ts';

/** The folders that claw gives one sandbox. */
export interface OwnFolders {
  /** Holds its pipes and sockets. */
  run: string;
  temp: string | undefined;
  /** For the model's commands, `temp` also shows as /tmp. */
  forCommands: boolean;
}

/** Completes a boundary with what depends on the machine: its repositories, its sockets and what the globs match. */
export class RuleMaker {
  readonly #workspace: Workspace;
  readonly #notify: Host['notify'];
  readonly #gitPaths = new Map<string, GitPaths>();
  #hidden: { key: string; files: HiddenFiles; warned?: boolean } | undefined;

  constructor(workspace: Workspace, notify: Host['notify']) {
    this.#workspace = workspace;
    this.#notify = notify;
  }

  /** Repositories are looked for once, so that a command can still remove one that an earlier command cloned. */
  gitPaths({ writable }: Boundary): GitPaths {
    const key = [...writable, statOf(path.join(this.#workspace.root, '.git'))?.ino].join('\0');
    const paths = this.#gitPaths.get(key) ?? findGitPaths(writable);
    this.#gitPaths.set(key, paths);
    return paths;
  }

  /** The rules that can be given as paths without looking at the disk. */
  fixedRules(
    boundary: Boundary,
    own: OwnFolders,
  ): Pick<FileRules, 'writable' | 'protectedPaths' | 'hidden' | 'readable'> {
    const git = this.gitPaths(boundary);
    // No placeholder stands for a part of a repository that is not there: it would be in the way of `git init`.
    const canBeHeld = (file: string): boolean =>
      !file.includes('/.git/') ||
      Boolean(statOf(file) ?? (file.endsWith('/hooks') && statOf(path.dirname(file))?.isDirectory()));
    return {
      writable: [...boundary.writable, ...(own.temp ? [own.temp] : [])],
      protectedPaths: [
        ...boundary.protectedPaths,
        ...git.protectedPaths,
        ...git.unusualPaths.filter((file) => statOf(file)),
      ].filter(canBeHeld),
      hidden: [...this.#hiddenFiles(boundary).files.plain, runRoot(this.#workspace)],
      readable: [...(boundary.readable ?? []), this.#workspace.root, own.run],
    };
  }

  linuxRules(boundary: Boundary, own: OwnFolders): FileRules {
    const fixed = this.fixedRules(boundary, own);
    const ownsTmp = own.forCommands && !boundary.writable.some((folder) => isInside('/tmp', folder));
    const inUse = [...boundary.writable, ...fixed.readable];
    return {
      ...fixed,
      ...screenSharedFolders(this.#workspace, inUse, ownsTmp ? own.temp : undefined),
      masked: [...this.#matches(boundary), ...hostSockets()],
    };
  }

  #hiddenFiles({ hiddenPaths }: Boundary): { files: HiddenFiles; warned?: boolean } {
    const key = hiddenPaths.join('\0');
    if (this.#hidden?.key !== key) this.#hidden = { key, files: new HiddenFiles(hiddenPaths) };
    return this.#hidden;
  }

  #matches(boundary: Boundary): string[] {
    const hidden = this.#hiddenFiles(boundary);
    const { matches, complete } = hidden.files.search([this.#workspace.root, ...boundary.writable]);
    if (!complete && !hidden.warned) {
      hidden.warned = true;
      this.#notify(
        'warning',
        `A deny rule's pattern spans over ${MAX_FOLDERS_OUTSIDE} folders outside the workspace, and the sandbox hides only its matches in the nearest ones. Name the folders to deny.`,
      );
    }
    return matches;
  }
}
