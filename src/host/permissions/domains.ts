import { domainToASCII } from 'node:url';
import { matchesWildcard } from './wildcard.ts';

export interface Address {
  host: string;
  port: string;
}

const LOOPBACK = new Set(['127.0.0.1', '[::1]']);

function canonical(host: string): string {
  const name = (domainToASCII(host) || host.toLowerCase()).replace(/\.$/, '');
  return LOOPBACK.has(name) ? 'localhost' : name;
}

/** Where a URL leads, as a client would read it. */
export function addressOf(url: string): Address | undefined {
  const parsed = URL.parse(url);
  if (!parsed?.hostname) return undefined;
  return { host: canonical(parsed.hostname), port: parsed.port || (parsed.protocol === 'http:' ? '80' : '443') };
}

/** `pattern` is `host` or `*.host`. With `:port` after it, it covers that port alone. */
export function matchesDomain(pattern: string, address: Address): boolean {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/s.exec(pattern.trim()) ?? [];
  return (port === undefined || port === address.port) && matchesWildcard(canonical(host), address.host);
}

/** The domain that a rule's specifier names, if it is of that kind. */
export function domainIn(specifier: string | undefined): string | undefined {
  return specifier === undefined ? undefined : /^domain:\s*(.+)$/i.exec(specifier)?.[1];
}

/** Each port of this machine is another service, so consent to one does not cover the rest. */
export function consentDomain({ host, port }: Address): string {
  return host === 'localhost' ? `${host}:${port}` : host;
}

/** Whether a host is an address itself, and not a name that is looked up. */
export function isLiteral({ host }: Address): boolean {
  return /^(localhost$|\[|[\d.]+$)/.test(host);
}
