import fs from 'node:fs';
import path from 'node:path';
import { isInside, realPath, statOf } from '../../lib/files/paths.ts';
import { PACKAGE_ROOT } from '../../lib/installation.ts';
import type { Host, Workspace } from '../../sdk/index.ts';
import type { Boundary } from '../permissions/contract.ts';
import { runRoot } from '../processes/run-folder.ts';
import { GlobMatches, MAX_FOLDERS_OUTSIDE } from './glob-matches.ts';
import type { FileRules } from './mounts.ts';

/** What programs need from /run: the system itself on NixOS, and removable disks. */
const NEEDED_IN_RUN = ['/run/current-system', '/run/opengl-driver', '/run/media'];

/** Turns a boundary into paths, by adding what depends on the machine: its sockets, and what the globs match. */
export class FileRuleBuilder {
  readonly #workspace: Workspace;
  readonly #notify: Host['notify'];
  readonly #globs = new Map<string, GlobMatches>();
  #hasWarned = false;

  constructor(workspace: Workspace, notify: Host['notify']) {
    this.#workspace = workspace;
    this.#notify = notify;
  }

  /** The rules that can be given as paths without looking at the disk. */
  fixedRules(boundary: Boundary): Pick<FileRules, 'writable' | 'protectedPaths' | 'hidden' | 'readable'> {
    const { writable, shared = [], protectedPaths, hiddenPaths, readable = [], sockets = [] } = boundary;
    const { root } = this.#workspace;
    return {
      // A file could not be renamed across a mount in the project.
      writable: [...writable.filter((folder) => folder === root || !isInside(folder, root)), ...shared],
      protectedPaths,
      hidden: [...this.#globsOf(hiddenPaths).plain, runRoot(this.#workspace)],
      // The Node that the launcher fetches lies in the state folder, which is hidden.
      readable: [...readable, ...sockets, root, process.execPath, PACKAGE_ROOT],
    };
  }

  linuxRules(boundary: Boundary, overlays: string[]): FileRules {
    const { root, home, env } = this.#workspace;
    const fixed = this.fixedRules(boundary);
    const frozen = boundary.protectedGlobs ?? [];
    const hidden = this.#matches(boundary.hiddenPaths, boundary);
    // A file that its name alone denies stays denied wherever its folder goes.
    const denied = this.#globsOf(boundary.hiddenPaths);
    const mayMove = (file: string): boolean => denied.covers(path.join(root, 'any/where', path.basename(file)));
    const sockets = hostSockets().filter((file) => !boundary.sockets?.some((open) => isInside(realPath(file), open)));
    return {
      ...fixed,
      overlays,
      needed: [home, ...(env.PATH ?? '').split(':'), ...NEEDED_IN_RUN].filter((file) => file.startsWith('/run/')),
      protectedPaths: [...fixed.protectedPaths, ...this.#matches(frozen, boundary)],
      hidden: [...fixed.hidden, ...denied.missingBases(), ...hidden.filter((file) => !mayMove(file)), ...sockets],
      masked: hidden.filter(mayMove),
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

/** A read-only mount does not stop a connection to a socket, and one to Docker or an SSH agent is a way out. */
function hostSockets(): string[] {
  const table = fs.readFileSync('/proc/net/unix', 'utf8');
  const paths = new Set(table.match(/(?<=^(?:\S+ +){7})\/.*$/gm));
  return [...paths].filter((file) => !isInside(file, '/proc') && statOf(file)?.isSocket());
}
