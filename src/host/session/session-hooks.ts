import type { ApprovalRequest } from '../../sdk/index.ts';
import type { Runtime } from './runtime.ts';

const END_HOOKS_MS = 5000;
const IDLE_MS = 60_000;

/** Fires the hooks for a conversation's start and end, and for a person who is being waited for. */
export class SessionHooks {
  readonly #runtime: Runtime;
  /** Set once the SessionStart hooks have begun, so that the SessionEnd hooks are due. */
  #started: Promise<void> | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  /** Runs the SessionStart hooks if they are due. */
  start(signal: AbortSignal): Promise<void> | undefined {
    const { services, fireHooks } = this.#runtime;
    const { pendingStart: source, conversation } = services.state;
    if (source === undefined) return this.#started;
    services.state.pendingStart = undefined;
    return (this.#started = fireHooks('SessionStart', { source }, signal).then(({ context }) => {
      if (context !== undefined) conversation.note(context);
    }));
  }

  async end(reason: 'clear' | 'exit'): Promise<void> {
    const { services, fireHooks } = this.#runtime;
    this.stopWaiting();
    if (this.#started === undefined || services.registry.hooks('SessionEnd').length === 0) return;
    this.#started = undefined;
    await fireHooks('SessionEnd', { reason }, AbortSignal.timeout(END_HOOKS_MS));
  }

  announceApproval({ tool }: ApprovalRequest, signal: AbortSignal): void {
    const message = `claw needs your permission to use ${tool}`;
    void this.#runtime.fireHooks('Notification', { kind: 'permission_prompt', message }, signal);
  }

  /** Tells the Notification hooks if no prompt comes for a minute. */
  awaitPerson(signal: AbortSignal): void {
    this.stopWaiting();
    if (!this.#runtime.host.interactive || signal.aborted) return;
    const idle = { kind: 'idle_prompt', message: 'claw is waiting for your input' } as const;
    this.#idle = setTimeout(() => void this.#runtime.fireHooks('Notification', idle, signal), IDLE_MS).unref();
  }

  stopWaiting(): void {
    clearTimeout(this.#idle);
  }
}
