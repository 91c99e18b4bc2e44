import os from 'node:os';
import type { ChildSandbox, Workspace } from '../../../sdk/index.ts';
import { statOf } from '../../../sdk/paths.ts';
import type { Boundary } from '../../permissions/contract.ts';
import type { ProcessesOptions } from '../contract.ts';
import { withHeldOutput } from '../held-output.ts';
import { NetworkAccess, type SharedNetwork } from '../network/access.ts';
import { findProgram } from '../programs.ts';
import { ownFolder, removeAbandonedFolders, runRoot, type OwnedFolder } from '../run-folder.ts';
import type { Launch, SupervisedChild, Supervisor } from '../supervisor.ts';
import type { Enclosure, EnclosureRequest } from './contract.ts';
import { tempVariables } from './environment.ts';
import { RuleMaker, type OwnFolders } from './file-rules.ts';
import { encloseWithBubblewrap } from './linux.ts';
import { announcing, whyNotUp, withoutInheritedFiles } from './startup.ts';
import { Vigil } from './vigil.ts';
import { patrolGitRedirects, restoreBaseline, takeBaseline, type Baseline } from './watch.ts';

const MAX_ATTEMPTS = 3;
const MAX_NOTES = 20;

export interface Policy extends Pick<EnclosureRequest, 'emptyRoot'> {
  /** Read again for each connection and each command. */
  boundary(): Boundary;
  /**
   * The model's commands share one /tmp, may ask for domains, and their servers can be reached from outside.
   * A plugin gets what it declared and no more.
   */
  occupant: 'commands' | 'plugin';
}

export interface ConfinedChild extends SupervisedChild {
  sandbox: ChildSandbox;
  folders: OwnFolders;
  /** Absent on macOS, where Seatbelt can guard a path that does not exist. */
  vigil: Vigil | undefined;
}

/** Starts a session's confined processes, each in a sandbox of its own. */
export class Sandboxes {
  readonly #workspace: Workspace;
  readonly #supervisor: Supervisor;
  readonly #notify: ProcessesOptions['notify'];
  readonly #rules: RuleMaker;
  readonly #network: SharedNetwork;
  readonly #endings = new Set<Promise<void>>();
  #commandsTemp: OwnedFolder | undefined;

  constructor({ workspace, allowDomain, notify }: ProcessesOptions, supervisor: Supervisor) {
    this.#workspace = workspace;
    this.#supervisor = supervisor;
    this.#notify = notify;
    this.#rules = new RuleMaker(workspace, notify);
    this.#network = { env: workspace.env, allowDomain, questions: new Map(), published: new Map() };
    removeAbandonedFolders(runRoot(workspace));
  }

  /** A path can vanish between the plan and its mount, as sockets often do, so a failure gets a new plan. */
  async start(launch: Launch, policy: Policy): Promise<ConfinedChild> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#attempt(launch, policy);
      } catch (error) {
        if (attempt === MAX_ATTEMPTS) throw error;
      }
    }
  }

  /** Call it once the processes have been stopped. */
  async close(): Promise<void> {
    await Promise.all(this.#endings);
    await this.#commandsTemp?.remove();
  }

  async #attempt(launch: Launch, policy: Policy): Promise<ConfinedChild> {
    const releases: Parameters<EnclosureRequest['onEnd']>[0][] = [];
    const onEnd: EnclosureRequest['onEnd'] = (release) => releases.push(release);
    const releaseAll = async (): Promise<void> => {
      for (const release of releases.toReversed()) await release();
    };
    const notes = new Set<string>();
    const note = (sentence: string): void => {
      if (notes.size < MAX_NOTES) notes.add(sentence);
    };
    const boundary = (): Boundary => this.#rules.withGitDir(policy.boundary());
    const baseline = (): Baseline => {
      const now = boundary();
      return takeBaseline(this.#workspace, now, this.#rules.nestedPaths(now));
    };

    try {
      const vigil = process.platform === 'linux' ? this.#vigil(baseline, note, onEnd) : undefined;
      const folders = this.#makeFolders(policy, onEnd);
      onEnd(patrolGitRedirects(boundary(), this.#rules.nestedPaths(boundary()), note));
      const enclosure = await this.#enclose({
        launch: announcing({ ...launch, env: { ...launch.env, ...tempVariables(folders.temp) } }),
        network: this.#networkFor(policy, note),
        workspace: this.#workspace,
        rules: this.#rules,
        keeper: this.#supervisor.keeper,
        emptyRoot: policy.emptyRoot,
        boundary,
        folders,
        note,
        onEnd,
      });
      const bash = findProgram('bash', this.#workspace) ?? '/bin/bash';
      const child = withHeldOutput(await this.#supervisor.start(withoutInheritedFiles(enclosure.launch, bash)));
      const problem = await whyNotUp(child, enclosure);
      if (problem !== undefined) {
        await child.stop();
        throw new Error(`The sandbox could not start. ${problem}`);
      }
      const ended = child.exited.then(releaseAll).finally(() => this.#endings.delete(ended));
      this.#endings.add(ended);
      const sandbox: ChildSandbox = {
        refresh: enclosure.refresh,
        watch: () => {
          const before = baseline();
          return () => restoreBaseline(this.#workspace, before, note);
        },
        takeNotes: () => [...notes].filter((sentence) => notes.delete(sentence)),
      };
      return { ...child, sandbox, folders, vigil, stop: () => child.stop().then(() => ended) };
    } catch (error) {
      await releaseAll();
      throw error;
    }
  }

  #vigil(baseline: () => Baseline, note: EnclosureRequest['note'], onEnd: EnclosureRequest['onEnd']): Vigil {
    const vigil = new Vigil({
      workspace: this.#workspace,
      keeper: this.#supervisor.keeper,
      takeBaseline: baseline,
      report: (sentence) => {
        note(sentence);
        this.#notify('warning', `${sentence} If that change was yours, make it again once claw's jobs have ended.`);
      },
    });
    onEnd(() => vigil.end());
    return vigil;
  }

  #makeFolders({ boundary, occupant }: Policy, onEnd: EnclosureRequest['onEnd']): OwnFolders {
    const { keeper } = this.#supervisor;
    const makeTemp = (): OwnedFolder => ownFolder(this.#workspace.env.TMPDIR || os.tmpdir(), keeper);
    const run = ownFolder(runRoot(this.#workspace), keeper);
    onEnd(run.remove);
    const folders = { run: run.path, temp: undefined, forCommands: occupant === 'commands' };
    if (boundary().writable.length === 0) return folders;
    if (folders.forCommands) {
      if (!this.#commandsTemp || !statOf(this.#commandsTemp.path)) this.#commandsTemp = makeTemp();
      return { ...folders, temp: this.#commandsTemp.path };
    }
    const temp = makeTemp();
    onEnd(temp.remove);
    return { ...folders, temp: temp.path };
  }

  #networkFor({ boundary, occupant }: Policy, note: (sentence: string) => void): NetworkAccess | undefined {
    const asks = occupant === 'commands';
    if (!asks && boundary().domains.length === 0) return undefined;
    return new NetworkAccess(this.#network, { domains: () => boundary().domains, asks, note });
  }

  async #enclose(request: EnclosureRequest): Promise<Enclosure> {
    if (process.platform === 'darwin') return (await import('./macos.ts')).encloseWithSeatbelt(request);
    const bwrap = findProgram('bwrap', this.#workspace);
    if (!bwrap) throw new Error('bubblewrap is no longer installed.');
    return encloseWithBubblewrap(bwrap, request);
  }
}
