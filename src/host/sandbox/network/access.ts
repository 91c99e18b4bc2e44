import { isIPv6 } from 'node:net';
import { addressOf, consentDomain, matchesDomain } from '../../permissions/domains.ts';
import type { Supervisor } from '../../processes/supervisor.ts';
import type { SandboxOptions } from '../contract.ts';
import { networkFailureNotes } from './failure-notes.ts';
import type { HostPortPoller } from './listening-ports.ts';
import type { PortListeners } from './loopback.ts';

/** What a session's sandboxes have in common. */
export interface SharedNetwork extends Pick<SandboxOptions, 'workspace' | 'allowDomain' | 'allowGitSsh'> {
  supervisor: Supervisor;
  /** For each sandbox, the host's ports that lead into it. */
  published: Set<PortListeners>;
  hostPorts: HostPortPoller;
}

interface NetworkPolicy {
  domains(): readonly string[];
  /** Whether the person is asked about the rest. */
  asks: boolean;
  note(text: string): void;
}

/** Decides where one sandbox may connect. */
export class NetworkAccess {
  readonly shared: SharedNetwork;
  /** The host's ports that are mirrored inside, where no server can then have them. */
  hostPorts: readonly number[] = [];
  readonly #policy: NetworkPolicy;

  constructor(shared: SharedNetwork, policy: NetworkPolicy) {
    this.shared = shared;
    this.#policy = policy;
  }

  /** Whether the sandbox's servers show on the host's loopback, and the host's, behind a question, on the sandbox's. */
  get sharesLoopback(): boolean {
    return this.#policy.asks;
  }

  async permits(host: string, port: number): Promise<boolean> {
    const address = addressOf(`http://${isIPv6(host) ? `[${host}]` : host}:${port}`);
    if (!address) return false;
    if (this.#policy.domains().some((domain) => matchesDomain(domain, address))) return true;
    const subject = consentDomain(address);
    const ask = (): Promise<boolean> => this.shared.allowDomain(subject).catch(() => false);
    if (this.#policy.asks && (this.#isOwnServer(address.host, port) || (await ask()))) return true;
    this.#policy.note(
      `The sandbox blocked a connection to ${subject}, which the user has not allowed. They can add it to sandbox.network.allowedDomains.`,
    );
    return false;
  }

  /** The notes for a command that failed with this output. */
  explainFailure(output: string): string[] {
    return networkFailureNotes(output, this.hostPorts);
  }

  #isOwnServer(host: string, port: number): boolean {
    return host === 'localhost' && this.shared.published.values().some(({ ports }) => ports.includes(port));
  }
}
