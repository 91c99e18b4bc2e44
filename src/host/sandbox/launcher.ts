import fs from 'node:fs';
import { lazy } from '../../lib/async/lazy.ts';
import { messageOf } from '../../lib/errors.ts';
import { shortPath } from '../../lib/files/paths.ts';
import type { ChildSandbox, Workspace } from '../../sdk/index.ts';
import { outerGitDir } from '../git/locations.ts';
import type { Boundary } from '../permissions/contract.ts';
import { findProgram } from '../processes/programs.ts';
import { ownFolder } from '../processes/run-folder.ts';
import type { Launch, SupervisedChild, Supervisor } from '../processes/supervisor.ts';
import type { SandboxOptions } from './contract.ts';
import { findCauses } from './failure-notes.ts';
import { FileRuleBuilder } from './file-rules.ts';
import { GitDirMonitor, type MonitoredSandbox } from './git-monitor/monitor.ts';
import { planBubblewrapLaunch } from './linux.ts';
import { NetworkAccess, type SharedNetwork } from './network/access.ts';
import { methodAfter, type OverlayMethod } from './overlays.ts';
import type { SandboxLaunch, SandboxRequest } from './platform.ts';
import { commandScratch, NO_SCRATCH, privateScratch } from './scratch.ts';
import { announcing, startupFailure, withoutInheritedFiles } from './startup.ts';

const MAX_ATTEMPTS = 4;
const MAX_NOTES = 20;
const DISABLE_SANDBOX_HINT = 'If the task needs it, run bash with dangerouslyDisableSandbox, which asks the user.';

export interface SandboxPolicy {
  /** Read again for each connection and each command. */
  boundary(): Boundary;
  /**
   * The model's shell and interpreters have /tmp and the caches, may ask for more, and their servers can be reached from
   * outside. A plugin gets what it declared and no more. What is `offline` has no network, and a temporary folder of its
   * own. Only the shell knows when nothing runs in it.
   */
  purpose: 'shell' | 'interpreter' | 'plugin' | 'offline';
}

export interface SandboxedChild extends SupervisedChild {
  sandbox: ChildSandbox;
  runFolder: string;
  /** Has git's folders monitored, from now until `endMonitoring` or the sandbox's end. */
  beginMonitoring(): Promise<void>;
  endMonitoring(): Promise<void>;
  /** Lets the monitor stop this command rather than the whole sandbox, until the returned function is called. */
  noteCommand(stop: () => Promise<void>): () => void;
  /** Explains the failure of what started in `cwd`, at a time that `performance.now()` gave. */
  explain(output: string, cwd: string, since: number): Promise<string[]>;
}

/** Starts a session's confined processes, each in a sandbox of its own. */
export class SandboxLauncher {
  readonly monitor: GitDirMonitor;
  readonly #options: SandboxOptions;
  readonly #workspace: Workspace;
  readonly #supervisor: Supervisor;
  readonly #rules: FileRuleBuilder;
  readonly #network: SharedNetwork;
  readonly #allowedFolders = new Set<string>();
  readonly #outerGitDir = lazy(() => outerGitDir(this.#workspace.root));
  #overlayMethod: OverlayMethod | undefined = process.platform === 'linux' ? 'native' : undefined;

  constructor(options: SandboxOptions, supervisor: Supervisor) {
    const { workspace, allowDomain, allowGitSsh, notify } = options;
    this.#options = options;
    this.#workspace = workspace;
    this.#supervisor = supervisor;
    this.#rules = new FileRuleBuilder(workspace, notify);
    this.#network = { workspace, supervisor, allowDomain, allowGitSsh, notify, published: new Set() };
    this.monitor = new GitDirMonitor(options, supervisor.cleanup, () => {
      const { writable, shared = [] } = this.#effectiveBoundary(options.boundary('workspace-write'), true);
      return { projects: writable, writable: [...writable, ...shared] };
    });
  }

  /** A path can vanish between the plan and its mount, as sockets often do, so a failure gets a new plan. */
  async start(launch: Launch, policy: SandboxPolicy): Promise<SandboxedChild> {
    for (let attempt = 1; ; attempt++) {
      const releases: Parameters<SandboxRequest['onEnd']>[0][] = [];
      const releaseAll = async (): Promise<void> => {
        for (const release of releases.toReversed()) await release();
      };
      try {
        const child = await this.#attempt(launch, policy, (release) => releases.push(release));
        const ended = this.#supervisor.waitAtClose(child.exited.then(releaseAll));
        return { ...child, stop: () => child.stop().then(() => ended) };
      } catch (error) {
        await releaseAll();
        if (attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  async #attempt(launch: Launch, policy: SandboxPolicy, onEnd: SandboxRequest['onEnd']): Promise<SandboxedChild> {
    const isForModel = policy.purpose === 'shell' || policy.purpose === 'interpreter';
    const isOffline = policy.purpose === 'offline';
    const [workspace, { cleanup }] = [this.#workspace, this.#supervisor];
    const first = this.#effectiveBoundary(policy.boundary(), isForModel);
    const canWrite = first.writable.length > 0;
    const { path: runFolder, remove } = ownFolder(workspace, cleanup);
    onEnd(remove);
    const scratch = isForModel
      ? commandScratch(first, workspace, cleanup, this.#overlayMethod)
      : canWrite || isOffline
        ? privateScratch(workspace, cleanup)
        : NO_SCRATCH;
    if (scratch.owned) onEnd(scratch.owned.remove);
    const boundary = (): Boundary => {
      const { shared = [], readable = [], ...rest } = this.#effectiveBoundary(policy.boundary(), isForModel);
      return { ...rest, shared: [...shared, ...scratch.writable], readable: [...readable, runFolder] };
    };

    const notes = new Set<string>();
    const blockedAt = new Map<string, number>();
    const noteBlocked = (sentence: string): void => {
      blockedAt.delete(sentence);
      blockedAt.set(sentence, performance.now());
      if (blockedAt.size > MAX_NOTES) blockedAt.delete(blockedAt.keys().next().value ?? '');
    };
    const domains = (): string[] => policy.boundary().domains;
    const network =
      isForModel || (!isOffline && domains().length > 0)
        ? new NetworkAccess(this.#network, { domains, asks: isForModel, note: noteBlocked })
        : undefined;

    let child: SupervisedChild | undefined;
    let hasEnded = false;
    const monitored: MonitoredSandbox = { note: (sentence) => notes.add(sentence), stop: async () => child?.stop() };
    const beginMonitoring = async (): Promise<void> =>
      canWrite && !hasEnded ? this.monitor.begin(monitored) : undefined;
    const endMonitoring = (): Promise<void> => this.monitor.end(monitored);
    onEnd(() => {
      hasEnded = true;
      return endMonitoring();
    });
    if (policy.purpose !== 'shell') await beginMonitoring();

    const plan = await this.#plan({
      launch: announcing({ ...launch, env: { ...launch.env, ...scratch.env } }),
      workspace,
      rules: this.#rules,
      sharedMemory: policy.purpose !== 'plugin' || canWrite,
      overlays: scratch.overlays,
      network,
      boundary,
      runFolder,
      onEnd,
    });
    const bash = findProgram('bash', this.#workspace) ?? '/bin/bash';
    child = await this.#supervisor.startBuffered(withoutInheritedFiles(plan.launch, bash));
    const problem = await startupFailure(child, plan);
    if (problem !== undefined) {
      await child.stop();
      if (scratch.overlays) this.#overlayMethod = methodAfter(scratch.overlays.method, problem);
      throw new Error(`The sandbox could not start. ${problem}`);
    }

    const explain: SandboxedChild['explain'] = async (output, cwd, since) => [
      ...[...blockedAt]
        .filter(([sentence, at]) => at >= since && blockedAt.delete(sentence))
        .map(([sentence]) => sentence),
      ...(isForModel ? await this.#explainOrAskForFolder(output, boundary(), cwd, network) : []),
    ];
    const noteCommand: SandboxedChild['noteCommand'] = (stop) => this.monitor.noteCommand(monitored, stop);
    let workBegan = 0;
    const sandbox: ChildSandbox = {
      refresh: plan.refresh,
      watch: () => {
        workBegan = performance.now();
        return async () => {
          await this.monitor.check();
          if (notes.size > 0) await this.monitor.offer();
        };
      },
      takeNotes: () => [...notes].filter((sentence) => notes.delete(sentence)),
      explainFailure: (output) => explain(output, launch.cwd, workBegan),
    };
    return { ...child, sandbox, runFolder, beginMonitoring, endMonitoring, noteCommand, explain };
  }

  /** Where the project is writable, so is its git folder, and for the model, each folder that the person has allowed. */
  #effectiveBoundary(boundary: Boundary, isForModel: boolean): Boundary {
    const { writable, shared = [], sockets } = boundary;
    if (writable.length === 0) return { ...boundary, shared: [], sockets: [] };
    const gitDir = writable.includes(this.#workspace.root) ? this.#outerGitDir() : undefined;
    return {
      ...boundary,
      writable: gitDir ? [...writable, gitDir] : writable,
      shared: isForModel ? [...shared, ...this.#allowedFolders] : [],
      sockets: isForModel ? sockets : [],
    };
  }

  async #explainOrAskForFolder(
    output: string,
    boundary: Boundary,
    cwd: string,
    network?: NetworkAccess,
  ): Promise<string[]> {
    const { canAsk, allowFolder, notify } = this.#options;
    const { notes, folder, warning } = findCauses(output, boundary, { ...this.#workspace, cwd });
    if (warning) notify('warning', warning);
    notes.push(...(network?.explainFailure(output) ?? []));
    if (notes.length === 0 || !canAsk() || boundary.writable.length === 0) return notes;
    if (folder === undefined) return [...notes, DISABLE_SANDBOX_HINT];
    const name = shortPath(folder, this.#workspace);
    if (!(await allowFolder(folder))) return [...notes, `The user did not allow writes in ${name}.`];
    try {
      fs.mkdirSync(folder, { recursive: true });
    } catch (error) {
      return [...notes, messageOf(error)];
    }
    this.#allowedFolders.add(folder);
    return [`The sandbox could not write in ${name}, which the user has now allowed. Run it again.`];
  }

  async #plan(request: SandboxRequest): Promise<SandboxLaunch> {
    if (process.platform === 'darwin') return (await import('./macos.ts')).planSeatbeltLaunch(request);
    const bwrap = findProgram('bwrap', this.#workspace);
    if (!bwrap) throw new Error('bubblewrap is no longer installed.');
    return planBubblewrapLaunch(bwrap, request);
  }
}
