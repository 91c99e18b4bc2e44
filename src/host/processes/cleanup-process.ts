import type { ChildProcess } from 'node:child_process';
import path from 'node:path';
import { execa } from 'execa';
import { shellQuote } from '../../lib/bash/quote.ts';
import { SYSTEM_PATH } from './programs.ts';
import { RemoteShell } from './remote-shell.ts';

/**
 * A small shell, outside claw's process group, that cleans up when its input ends. The system ends that input however
 * claw goes, by SIGKILL too, and Node does when a worker thread is terminated.
 */
export class CleanupProcess {
  readonly #scripts = new Set<{ script: string }>();
  #firstScript = ':';
  #live: { child: ChildProcess; shell: RemoteShell } | undefined;

  /** Resolves to whether the script succeeded. */
  async run(script: string): Promise<boolean> {
    const { child, shell } = this.#start();
    child.ref();
    const succeeded = await shell.run(script);
    if (shell.isIdle) child.unref();
    return succeeded;
  }

  /** Makes named pipes, which Node cannot. */
  async makePipes(files: readonly string[]): Promise<void> {
    if (await this.run(`mkfifo -m 600 ${shellQuote(...files)}`)) return;
    throw new Error(
      `Cannot make a named pipe in ${path.dirname(files[0] ?? '')}. Check that its disk is writable and not full.`,
    );
  }

  /** Sets what is done first when claw ends. */
  setFirstScript(script: string): void {
    this.#firstScript = script;
    this.#sendScripts(this.#start().shell);
  }

  /** Has a script run when claw ends, unless the returned function is called first. The oldest runs first. */
  atEnd(script: string): () => void {
    return this.#register({ script });
  }

  /** Has a script run once: when the returned function is called, or else when claw ends. */
  defer(script: string): () => Promise<void> {
    const entry = { script };
    const cancel = this.#register(entry);
    let done: Promise<void> | undefined;
    const perform = async (): Promise<void> => {
      if (!this.#scripts.has(entry)) return;
      await this.run(script);
      cancel();
    };
    return () => (done ??= perform());
  }

  /** The remaining scripts run without claw waiting for them. */
  close(): void {
    this.#scripts.clear();
    this.#live?.shell.end();
    this.#live = undefined;
  }

  #register(entry: { script: string }): () => void {
    this.#scripts.add(entry);
    this.#sendScripts(this.#start().shell);
    return () => {
      this.#scripts.delete(entry);
      if (this.#live) this.#sendScripts(this.#live.shell);
    };
  }

  #sendScripts(shell: RemoteShell): void {
    const scripts = [this.#firstScript, ...[...this.#scripts].map(({ script }) => script)];
    shell.send(`trap ${shellQuote(scripts.map((script) => `(${script}\n)`).join('\n'))} EXIT`);
  }

  #start(): { child: ChildProcess; shell: RemoteShell } {
    if (this.#live) return this.#live;
    const subprocess = execa('/bin/sh', ['-s'], {
      cwd: '/',
      env: { PATH: SYSTEM_PATH },
      extendEnv: false,
      detached: true,
      stderr: 'ignore',
      buffer: false,
      reject: false,
    });
    const { nodeChildProcess: child, stdin, stdout } = subprocess;
    const shell = new RemoteShell({ stdin, stdout });
    const forget = (): void => {
      shell.end();
      if (this.#live?.child === child) this.#live = undefined;
    };
    child.on('error', forget).on('exit', forget);
    for (const handle of [child, stdin, stdout]) process.unref(handle);
    shell.send(`trap '' HUP INT TERM PIPE`);
    this.#sendScripts(shell);
    return (this.#live = { child, shell });
  }
}
