import type { Server } from 'node:http';
import { createHttpProxyServer } from '@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js';
import {
  canonicalizeHost,
  isValidHost,
  resolveParentProxy,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js';
import {
  createResolvedAddressGuard,
  isResolvedAddressDenied,
} from '@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js';
import type { NetworkAccess } from './access.ts';

/** An HTTP proxy that lets through what is permitted, by way of the user's own proxy if there is one. */
export function createProxy(access: NetworkAccess): Server {
  const { env } = access.shared.workspace;
  const variable = (name: string): string => env[name] ?? env[name.toLowerCase()] ?? '';
  // An allowed name must not lead to this machine or to a link-local address.
  const guard = createResolvedAddressGuard();
  return createHttpProxyServer({
    filter(port, written) {
      const host = isValidHost(written) ? canonicalizeHost(written) : undefined;
      return host !== undefined && access.permits(host, port);
    },
    lookupFor: (port) => (host, options, done) =>
      guard.lookupFor(port)(host, options, (error, ...found) => {
        if (isResolvedAddressDenied(error)) access.noteRefusedAddress(host, port, error.reason);
        done(error, ...found);
      }),
    parentProxy: resolveParentProxy({
      http: variable('HTTP_PROXY'),
      https: variable('HTTPS_PROXY') || variable('HTTP_PROXY'),
      noProxy: variable('NO_PROXY'),
    }),
  });
}
