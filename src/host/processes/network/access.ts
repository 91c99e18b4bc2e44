import type { Workspace } from '../../../sdk/index.ts';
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

const LOOPBACK = /^(.*\.)?localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[?::1?\]?$/;

function canonical(host: string): string {
  const name = host.toLowerCase().replace(/\.$/, '');
  return LOOPBACK.test(name) ? 'localhost' : name.replace(/^\[(.*)\]$/, '$1');
}

/** A domain is `host`, `*.host` or `*`, each with or without `:port`. */
function covers(domain: string, host: string, port: number): boolean {
  const [, name = domain, onlyPort] = /^(\[.*\]|[^:]*):(\d+)$/.exec(domain) ?? [];
  if (onlyPort !== undefined && Number(onlyPort) !== port) return false;
  const pattern = canonical(name);
  if (pattern === '*') return host !== 'localhost';
  return pattern.startsWith('*.') ? host.endsWith(pattern.slice(1)) : host === pattern;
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

  async permits(written: string, port: number): Promise<boolean> {
    const host = canonical(written);
    if (this.#policy.domains().some((domain) => covers(domain, host, port))) return true;
    const subject = host === 'localhost' ? `localhost:${port}` : host;
    if (this.#policy.asks && (this.#isOwnServer(host, port) || (await this.#ask(subject)))) return true;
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
