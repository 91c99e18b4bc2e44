import { isIPv6 } from 'node:net';
import { addressOf, consentDomain, matchesDomain } from '../../permissions/domains.ts';
import type { Supervisor } from '../../processes/supervisor.ts';
import type { SandboxOptions } from '../contract.ts';
import type { PublishedPorts } from './published-ports.ts';

const PORT_IN_USE =
  /EADDRINUSE|address (already )?in use|\bport\b.{0,40}(in use|taken|not available)|running on port|kill: usage/i;
const NAMES_PORT = /(:|port )\d{4,5}\b/i;
const NO_ROUTE =
  /could not resolve host|EAI_AGAIN|ENETUNREACH|network is unreachable|name resolution|UnknownHostException/i;
const MAX_LISTED_PORTS = 12;

/** What a session's sandboxes have in common. */
export interface SharedNetwork extends Pick<SandboxOptions, 'workspace' | 'allowDomain' | 'allowGitSsh' | 'notify'> {
  supervisor: Supervisor;
  /** For each sandbox, the host's ports that lead into it. */
  published: Set<PublishedPorts>;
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

  /** The program gets only a 403, which looks like the server's own answer. */
  noteRefusedAddress(host: string, port: number, reason: string): void {
    this.#policy.note(
      `The sandbox blocked a connection to ${host}, which is allowed but ${reason}. For a server on this machine, use localhost:${port}.`,
    );
  }

  /** The notes for a command that failed with this output. */
  explainFailure(output: string): string[] {
    return networkFailureNotes(output, this.hostPorts);
  }

  #isOwnServer(host: string, port: number): boolean {
    return host === 'localhost' && this.shared.published.values().some(({ ports }) => ports.includes(port));
  }
}

/** The system's errors do not mention the sandbox, so these do where a failed command's output may come from it. */
export function networkFailureNotes(output: string, hostPorts: readonly number[]): string[] {
  const noRoute = 'The sandbox reaches the network only through its HTTP proxy ($HTTPS_PROXY), and has no DNS.';
  return [...heldPortNotes(output, hostPorts), ...(NO_ROUTE.test(output) ? [noRoute] : [])];
}

function heldPortNotes(output: string, hostPorts: readonly number[]): string[] {
  const complaints = output.split('\n').filter((line) => PORT_IN_USE.test(line));
  const numbers = complaints.flatMap((line) => line.match(/\b\d+\b/g) ?? []).map(Number);
  const named = hostPorts.filter((port) => numbers.includes(port));
  // Some programs, such as Python's, do not say which port they wanted.
  const ports = named.length > 0 || complaints.every((line) => NAMES_PORT.test(line)) ? named : hostPorts;
  if (ports.length === 0) return [];
  const list = ports.slice(0, MAX_LISTED_PORTS).join(', ') + (ports.length > MAX_LISTED_PORTS ? ' and more' : '');
  const held = ports.length === 1 ? `Port ${list} is held by a program` : `Ports ${list} are held by programs`;
  return [`${held} outside this sandbox, which commands cannot see or kill. Use another port for a new server.`];
}
