import { messageOf } from '../../lib/errors.ts';
import { isInside, statOf } from '../../lib/files/paths.ts';
import type { JsonObject, ToolManifest, WatchedFileChange } from '../../sdk/index.ts';
import { projectFolders } from '../config/places.ts';
import type { WriteAccess } from '../config/trust/write-access.ts';
import { describeCall } from '../permissions/call.ts';
import type { Boundary } from '../permissions/contract.ts';
import { hasConfigName } from '../permissions/sensitive-paths.ts';
import type { WatchedFilesOptions } from './index.ts';
import { WatchedFileMonitor } from './monitor.ts';
import { foldersWithConfig, watchedPaths } from './watched-paths.ts';

/** What has been set up for one version of the boundary. */
interface Prepared {
  boundary: Boundary;
  forCommands: boolean;
  done: Promise<void>;
}

export class ActiveTracker {
  readonly #options: WatchedFilesOptions;
  readonly #monitor: WatchedFileMonitor;
  readonly #addedFolders: string[] = [];
  #prepared: Prepared | undefined;
  #searched: { tops: string; folders: string[] } | undefined;

  constructor(options: WatchedFilesOptions) {
    this.#options = options;
    this.#monitor = new WatchedFileMonitor(options);
  }

  async trackCall<T>(tool: ToolManifest, input: JsonObject, run: () => Promise<T>): Promise<T> {
    const { workspace, config } = this.#options;
    const { writes = [], command, sandboxed } = tool.access ?? {};
    const isFileTool = writes.length > 0 && command === undefined && !sandboxed && !tool.isolated;
    if (!isFileTool) return this.track(tool.name, run);

    await this.#prepare(false);
    const files = describeCall(tool, input, workspace, workspace.cwd).paths.flatMap((p) => (p.writes ? p.real : []));
    // The person has allowed a write to a protected file. Any other may reach the config only through a planted link.
    const allowed = files.filter(
      (file) =>
        !file.includes('/node_modules/') && (hasConfigName(file, workspace.root) || config.namedFiles().includes(file)),
    );
    return this.#monitor.ignoring(files, () => (allowed.length > 0 ? config.asAgreedEdit(allowed, run) : run()));
  }

  async track<T>(name: string, work: () => Promise<T>): Promise<T> {
    await this.#prepare(true);
    return this.#monitor.during(name, work);
  }

  ignoring<T>(files: string[], edit: () => Promise<T>): Promise<T> {
    return this.#monitor.ignoring(files, edit);
  }

  addFolder(folder: string): Promise<void> {
    this.#addedFolders.push(folder);
    this.#prepared = undefined;
    return this.#prepare(true);
  }

  takeChanges(): WatchedFileChange[] {
    return this.#monitor.takeChanges();
  }

  async close(): Promise<void> {
    this.#monitor.close();
    // If the files cannot be read, the baseline stays whole for the next session.
    await this.#options.config.close().catch(() => {});
  }

  #prepare(forCommands: boolean): Promise<void> {
    const boundary = this.#options.boundary();
    const last = this.#prepared;
    if (last?.boundary === boundary && (last.forCommands || !forCommands)) return last.done;
    const done = Promise.resolve(last?.done).then(() => this.#setUp(boundary, forCommands));
    this.#prepared = { boundary, forCommands, done };
    return done;
  }

  async #setUp(boundary: Boundary, forCommands: boolean): Promise<void> {
    const { workspace, config, notify } = this.#options;
    const access = this.#accessIn(boundary);
    // A file tool asks before it writes config, so only a command makes the search worth its time.
    const found = forCommands ? this.#search([...boundary.writable, ...this.#addedFolders]) : [];
    const own = projectFolders(workspace);
    const others = found.filter((folder) => !own.includes(folder));
    if (forCommands) {
      const folders = [...own, ...boundary.writable, ...others];
      this.#monitor.watch(watchedPaths(workspace, { folders, named: config.namedFiles(), boundary }), access);
    }
    await config.recordBaseline(access, others).catch((error: unknown) => {
      notify('warning', `A later session will not notice if a command removes a restriction: ${messageOf(error)}`);
    });
  }

  #search(tops: string[]): string[] {
    if (this.#searched?.tops !== tops.join('\0')) {
      this.#searched = { tops: tops.join('\0'), folders: foldersWithConfig(tops, this.#options.workspace) };
    }
    return this.#searched.folders;
  }

  #accessIn({ writable, shared = [], protectedPaths }: Boundary): WriteAccess {
    const { root, home, stateDir } = this.#options.workspace;
    // Inside the project, a protected path can be moved aside with its folder, and not every mode has a sandbox.
    const closed = protectedPaths.filter((file) => statOf(file) && (root === home || !isInside(file, root)));
    return { writable: [...writable, ...shared, ...this.#addedFolders], unwritable: [...closed, stateDir] };
  }
}
