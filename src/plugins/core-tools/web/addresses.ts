import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';

/** Whether an IP address is anything but an ordinary one on the public internet. */
export function isPrivateAddress(text: string): boolean {
  const address = ipaddr.process(text);
  // An IPv6-only network reaches every IPv4 server through this prefix.
  if (address.kind() === 'ipv6' && address.match(ipaddr.parseCIDR('64:ff9b::/96'))) {
    return isPrivateAddress(address.toByteArray().slice(-4).join('.'));
  }
  return address.range() !== 'unicast' || (address.kind() === 'ipv6' && !address.match(ipaddr.parseCIDR('2000::/3')));
}

export interface Resolution {
  privateAddress: string | undefined;
  /** Gives the connection the very addresses that were judged, whatever the name would resolve to by then. */
  lookup: LookupFunction;
}

/** A failure is kept for the connection to report: a proxy can reach names that this machine cannot resolve. */
export async function resolveHost({ hostname }: URL): Promise<Resolution> {
  let addresses: LookupAddress[] = [];
  let failure: NodeJS.ErrnoException | null = null;
  try {
    addresses = await lookup(hostname.replaceAll(/^\[|\]$/g, ''), { all: true });
  } catch (error) {
    failure = error as NodeJS.ErrnoException;
  }
  return {
    privateAddress: addresses.map(({ address }) => address).find(isPrivateAddress),
    lookup(_name, { all }, answer) {
      const [first] = addresses;
      // A socket expects its answer later, as from a real look-up.
      setImmediate(() => (all || !first ? answer(failure, addresses) : answer(null, first.address, first.family)));
    },
  };
}
