import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import { unlessAborted } from '../../../lib/async/abort.ts';
import type { Access } from '../../../sdk/index.ts';
import type { PluginHostServices } from '../contract.ts';
import type { CallerContext } from '../pool/call-link.ts';
import { CrashError } from '../pool/crash-error.ts';
import type { WorkerResult } from '../pool/task.ts';
import type { Invocation } from '../runner/invoke.ts';
import { launch } from './launch.ts';
import { ProcessCrashError, type PluginIdentity, type PluginProcess } from './plugin-process.ts';

/** After this many crashes in a row, each restart waits twice as long as the last. */
const FREE_CRASHES = 2;
const FIRST_BACKOFF_MS = 250;
const MAX_BACKOFF_MS = 15_000;

export interface IsolatedCall {
  access: Access;
  invocation: Invocation;
  context: CallerContext;
  /** Whether it must wait for the plugin's other such calls. */
  isSerial: boolean;
}

interface Slot {
  /** The sandbox is fixed when a process starts, so a new boundary needs a new process. */
  boundary: unknown;
  starting: Promise<PluginProcess>;
}

/** One plugin's processes: one for each distinct access, started on first use and again after a crash. */
export class ProcessSet {
  readonly #services: PluginHostServices;
  readonly #plugin: PluginIdentity;
  readonly #slots = new Map<string, Slot>();
  readonly #live = new Set<PluginProcess>();
  readonly #serially = pLimit(1);
  readonly #retrying = pLimit(1);
  readonly #closing = new AbortController();
  #crashes = 0;
  #lastCrash: CrashError | undefined;
  #restartAt = 0;

  constructor(services: PluginHostServices, plugin: PluginIdentity) {
    this.#services = services;
    this.#plugin = plugin;
  }

  get memoryBytes(): number {
    return [...this.#live].reduce((sum, { memoryBytes }) => sum + memoryBytes, 0);
  }

  /** A process that takes calls. A cancel ends the wait, and leaves the process to start for the next call. */
  async ready(access: Access, signal: AbortSignal): Promise<PluginProcess> {
    const { requiredPermission: level, domains = [], env = [] } = access;
    const key = JSON.stringify([level, domains.toSorted(), env.toSorted()]);
    const boundary = level === 'danger-full-access' ? undefined : this.#services.permissions.boundary(level);
    for (;;) {
      const isFresh = !this.#slots.has(key);
      const slot = this.#slots.get(key) ?? { boundary, starting: this.#start(access, key) };
      this.#slots.set(key, slot);
      const process = await unlessAborted(slot.starting, signal);
      if (isFresh || (process.acceptsCalls && isDeepStrictEqual(slot.boundary, boundary))) return process;
      process.retire();
      if (this.#slots.get(key) === slot) this.#slots.delete(key);
    }
  }

  async run(call: IsolatedCall): Promise<WorkerResult> {
    try {
      return await (call.isSerial ? this.#serially(() => this.#attempt(call)) : this.#attempt(call));
    } catch (error) {
      // Any of the calls in a dead process may have killed it. Those that change nothing run again, one at a time.
      const isSuspect = error instanceof ProcessCrashError && error.calls > 1 && !call.context.signal.aborted;
      if (!isSuspect || !isRepeatable(call.access)) throw error;
      return this.#retrying(() => this.#attempt(call));
    }
  }

  /** With `finishCalls`, the calls that are running end first. */
  async close({ finishCalls }: { finishCalls: boolean }): Promise<void> {
    this.#closing.abort(new Error(`The plugin ${this.#plugin.name} was unloaded.`));
    await Promise.allSettled([...this.#slots.values()].map(({ starting }) => starting));
    for (const process of this.#live) {
      if (finishCalls) process.retire();
      else process.stop('was stopped');
    }
    await Promise.all([...this.#live].map(({ ended }) => ended));
  }

  async #attempt(call: IsolatedCall): Promise<WorkerResult> {
    const { access, context } = call;
    const process = await this.ready(access, context.signal);
    // The check takes half as long as a call. One that changes nothing runs meanwhile, and is void if the check fails.
    const early = isRepeatable(access) ? this.#runIn(process, call) : undefined;
    const settled = early?.catch(() => {});
    if (!(await process.isStillConfined())) process.retire();
    else if (early !== undefined) return early;
    await settled;
    return this.#runIn(await this.ready(access, context.signal), call);
  }

  async #runIn(process: PluginProcess, { invocation, context }: IsolatedCall): Promise<WorkerResult> {
    try {
      const result = await process.run(invocation, context);
      this.#crashes = this.#restartAt = 0;
      return result;
    } catch (error) {
      this.#noteFailure(error);
      throw error;
    }
  }

  async #start(access: Access, key: string): Promise<PluginProcess> {
    const { signal } = this.#closing;
    try {
      await sleep(Math.max(0, this.#restartAt - Date.now()), undefined, { signal });
      const { process } = await launch(this.#services, this.#plugin, access, { kind: 'load', signal });
      this.#live.add(process);
      void process.ended.then(() => this.#live.delete(process));
      return process;
    } catch (error) {
      this.#slots.delete(key);
      this.#noteFailure(error);
      throw signal.aborted ? signal.reason : error;
    }
  }

  #noteFailure(error: unknown): void {
    // The calls that share a death share its error, which counts once.
    if (!(error instanceof CrashError) || error === this.#lastCrash) return;
    this.#lastCrash = error;
    if (++this.#crashes <= FREE_CRASHES) return;
    this.#restartAt = Date.now() + Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (this.#crashes - FREE_CRASHES - 1));
  }
}

function isRepeatable({ requiredPermission, domains = [] }: Access): boolean {
  return requiredPermission === 'read-only' && domains.length === 0;
}
