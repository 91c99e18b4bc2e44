import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { shellQuote } from '../../../lib/bash/quote.ts';
import { messageOf } from '../../../lib/errors.ts';
import { foldersHolding } from '../../../lib/files/folder-search.ts';
import { entryPath } from '../../../lib/installation.ts';
import type { CleanupProcess } from '../../processes/cleanup-process.ts';
import { runPath } from '../../processes/run-folder.ts';
import type { SandboxOptions } from '../contract.ts';
import { accept } from './accepted.ts';
import { changeItem, type GitItem } from './items.ts';
import { readRemovals, removalNotice, removalQuestion } from './offer.ts';
import { removeViolations, scan, type GitBaseline } from './violations.ts';

/** Lets a program finish the file that it is writing. */
const SETTLE_MS = 20;
/** Finds the git folders that are not watched yet. */
const POLL_MS = 500;
/** An installer's hooks and settings share one question. */
const OFFER_AFTER_MS = 1000;
/** For a command that plants something different each time. */
const MAX_REMOVALS = 100;

/** A sandbox in which something runs. */
export interface MonitoredSandbox {
  note(sentence: string): void;
  stop(): Promise<void>;
}

/**
 * Takes what could run a program out of git's folders, for as long as anything runs in a sandbox that can write them.
 * Mounts cannot prevent it, since git replaces its config by a rename. If claw is killed, the cleanup process checks once more.
 */
export class GitDirMonitor {
  readonly #options: SandboxOptions;
  readonly #cleanup: CleanupProcess;
  readonly #folders: () => { projects: string[]; writable: string[] };
  readonly #serially = pLimit(1);
  readonly #sandboxes = new Set<MonitoredSandbox>();
  /** How to stop just the command that the model is waiting for, where there is one. */
  readonly #commands = new Map<MonitoredSandbox, () => Promise<void>>();
  readonly #workTrees = new Map<string, string[]>();
  readonly #watchers = new Map<string, fs.FSWatcher>();
  /** The ids of what has been taken out since the last command began. */
  readonly #removed = new Set<string>();
  /** Those who were told of a removal that the person has yet to answer. */
  readonly #told = new Set<MonitoredSandbox>();
  #active: { baseline: GitBaseline; release(): void } | undefined;
  #isCheckDue = false;
  #failures = 0;
  #offerTimer: NodeJS.Timeout | undefined;
  #offering: Promise<void> | undefined;

  /** The `projects` are searched for repositories, whose git folders may lie in any of the `writable` ones. */
  constructor(
    options: SandboxOptions,
    cleanup: CleanupProcess,
    folders: () => { projects: string[]; writable: string[] },
  ) {
    this.#options = options;
    this.#cleanup = cleanup;
    this.#folders = folders;
  }

  /** Call it before each piece of work. */
  begin(sandbox: MonitoredSandbox): Promise<void> {
    return this.#serially(async () => {
      this.#removed.clear();
      const { projects, writable } = this.#folders();
      const key = projects.join('\0');
      const workTrees = this.#workTrees.get(key) ?? [
        ...projects,
        ...foldersHolding(projects, (name) => name === '.git', this.#options.workspace.stateDir),
      ];
      this.#workTrees.set(key, workTrees);
      const known = this.#active?.baseline;
      if (!isDeepStrictEqual([workTrees, writable], [known?.workTrees, known?.writable])) {
        await this.#check();
        const { gitDirs, items } = await scan(this.#options.workspace, { workTrees, writable });
        this.#setBaseline({ workTrees, writable, items });
        this.#watch(gitDirs);
      }
      this.#sandboxes.add(sandbox);
    });
  }

  /** Notes the command that the model is waiting for, until the returned function is called. */
  noteCommand(sandbox: MonitoredSandbox, stop: () => Promise<void>): () => void {
    this.#commands.set(sandbox, stop);
    return () => {
      if (this.#commands.get(sandbox) === stop) this.#commands.delete(sandbox);
    };
  }

  check(): Promise<void> {
    return this.#serially(() => this.#check());
  }

  /** Call it once nothing runs in the sandbox. With none left, a change is the person's own. */
  end(sandbox: MonitoredSandbox): Promise<void> {
    return this.#serially(async () => {
      if (!this.#sandboxes.has(sandbox)) return;
      await this.#check();
      this.#sandboxes.delete(sandbox);
      if (this.#sandboxes.size > 0) return;
      this.#active?.release();
      this.#active = undefined;
      this.#watch([]);
    });
  }

  /** Asks the person about what was taken out. */
  offer(): Promise<void> {
    clearTimeout(this.#offerTimer);
    return (this.#offering ??= this.#offer().finally(() => (this.#offering = undefined)));
  }

  /** For what an earlier session took out, after a kill or with nobody there. */
  async offerEarlier(): Promise<void> {
    const { workspace, canAsk, notify } = this.#options;
    const { items } = readRemovals(workspace);
    if (items.length > 0 && !canAsk()) notify('warning', this.#notice(items));
    await this.offer();
  }

  async #offer(): Promise<void> {
    const { workspace, ask, canAsk, notify } = this.#options;
    if (!canAsk()) return;
    const { items, forget } = readRemovals(workspace);
    if (items.length === 0) return;
    try {
      const [answer] = (await ask(removalQuestion(items, workspace))) ?? [];
      if (answer !== 'restore' && answer !== 'discard') return;
      if (answer === 'restore') await this.#serially(() => this.#restore(items));
      forget();
      this.#told.clear();
      // More may have been taken out meanwhile.
      await this.#offer();
    } catch (error) {
      notify('warning', `What was taken out of git's folder could not be put back: ${messageOf(error)}`);
    }
  }

  async #restore(items: GitItem[]): Promise<void> {
    accept(this.#options.workspace, items);
    for (const item of items) await changeItem(this.#options.workspace, item, item.state);
    for (const sandbox of this.#told) sandbox.note('The user has put that change back.');
  }

  #notice(items: GitItem[]): string {
    const { workspace, canAsk } = this.#options;
    const next = canAsk()
      ? ''
      : ' Start claw here in a terminal, and your first prompt lets you put it back or discard it.';
    return removalNotice(items, workspace) + next;
  }

  async #check(): Promise<void> {
    const { workspace, notify } = this.#options;
    const baseline = this.#active?.baseline;
    if (!baseline) return;
    try {
      const { gitDirs, items } = await scan(workspace, baseline);
      this.#watch(gitDirs);
      const removed = await removeViolations(workspace, baseline, items);
      this.#failures = 0;
      if (removed.length === 0) return;
      clearTimeout(this.#offerTimer);
      this.#offerTimer = setTimeout(() => void this.offer(), OFFER_AFTER_MS).unref();
      if (this.#removed.size > MAX_REMOVALS || removed.some(({ id }) => this.#removed.has(id))) {
        await this.#stopSandboxes("A change that claw took out of git's folder was made again");
        await removeViolations(workspace, baseline, (await scan(workspace, baseline)).items);
        return;
      }
      for (const { id } of removed) this.#removed.add(id);
      notify('warning', this.#notice(removed));
      for (const sandbox of this.#sandboxes) {
        sandbox.note(removalNotice(removed, workspace));
        this.#told.add(sandbox);
      }
    } catch (error) {
      // A command may be removing the folder, and then the next check finds it gone.
      if (++this.#failures > 1) await this.#stopSandboxes(`Git's folder cannot be checked (${messageOf(error)})`);
    }
  }

  /** A running command is the likely cause, so jobs go only if there is none, or if stopping it did not help. */
  async #stopSandboxes(cause: string): Promise<void> {
    const running = [...this.#sandboxes].filter((sandbox) => this.#commands.has(sandbox));
    const sentence = `${cause}, so ${running.length > 0 ? 'the command' : 'all that ran in the sandbox'} was stopped.`;
    this.#options.notify('warning', sentence);
    const stops = (running.length > 0 ? running : [...this.#sandboxes]).map((sandbox) => {
      const stopCommand = this.#commands.get(sandbox) ?? sandbox.stop;
      this.#commands.delete(sandbox);
      sandbox.note(sentence);
      return stopCommand();
    });
    await Promise.all(stops);
  }

  #setBaseline(baseline: GitBaseline): void {
    const { workspace } = this.#options;
    const file = runPath(workspace);
    const minimal = { ...workspace, cwd: '/', env: { PATH: workspace.env.PATH } };
    fs.writeFileSync(file, JSON.stringify({ ...baseline, workspace: minimal }));
    const check = shellQuote(process.execPath, entryPath('check-git-dirs'), file);
    const cancelCleanup = this.#cleanup.atEnd(`${check}; rm -f ${shellQuote(file)}`);
    const poll = setInterval(() => this.#checkSoon(), POLL_MS).unref();
    const release = (): void => {
      clearInterval(poll);
      cancelCleanup();
      fs.rmSync(file, { force: true });
    };
    this.#active?.release();
    this.#active = { baseline, release };
  }

  #watch(gitDirs: string[]): void {
    const folders = gitDirs.flatMap((gitDir) => [gitDir, `${gitDir}/hooks`]);
    for (const [folder, watcher] of this.#watchers) {
      if (!folders.includes(folder) && this.#watchers.delete(folder)) watcher.close();
    }
    for (const folder of folders.filter((other) => !this.#watchers.has(other))) {
      const onChange = (_event: string, name: string | null): void => {
        if (folder.endsWith('/hooks') || /^(config(\.worktree)?|commondir|hooks)$/.test(name ?? '')) this.#checkSoon();
      };
      try {
        this.#watchers.set(
          folder,
          fs.watch(folder, { persistent: false }, onChange).on('error', () => {}),
        );
      } catch {
        // It is absent, or the system has no watches left. The poll covers both.
      }
    }
  }

  #checkSoon(): void {
    if (this.#isCheckDue) return;
    this.#isCheckDue = true;
    const check = (): Promise<void> => {
      this.#isCheckDue = false;
      return this.#check();
    };
    setTimeout(() => void this.#serially(check), SETTLE_MS).unref();
  }
}
