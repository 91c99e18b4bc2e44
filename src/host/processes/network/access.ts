import { isIPv6 } from 'node:net';
import type { Workspace } from '../../../sdk/index.ts';
import { addressOf, consentDomain, matchesDomain } from '../../permissions/domains.ts';
import type { PortListeners } from './loopback.ts';

/** What a session's sandboxes have in common. */
export interface SharedNetwork {
  env: Workspace['env'];
  allowDomain(domain: string): Promise<boolean>;
  /** Those that are not answered yet. */
  questions: Map<string, Promise<boolean>>;
  /** The host's ports that lead into a sandbox, by that sandbox's access. */
  published: Map<NetworkAccess, PortListeners>;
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
    if (this.#policy.asks && (this.#isOwnServer(address.host, port) || (await this.#ask(subject)))) return true;
    this.#policy.note(
      `The sandbox blocked a connection to ${subject}, which the user has not allowed. They can add it to sandbox.network.allowedDomains.`,
    );
    return false;
  }

  #isOwnServer(host: string, port: number): boolean {
    return host === 'localhost' && this.shared.published.values().some((listeners) => listeners.holds(port));
  }

  /** An install opens many connections at once, which share one question. */
  #ask(subject: string): Promise<boolean> {
    const { questions, allowDomain } = this.shared;
    const answer =
      questions.get(subject) ??
      allowDomain(subject)
        .catch(() => false)
        .finally(() => questions.delete(subject));
    questions.set(subject, answer);
    return answer;
  }
}
