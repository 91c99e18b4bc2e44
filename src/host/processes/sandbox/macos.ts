import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { splitGlob } from '../../../sdk/path-globs.ts';
import { shellQuote } from '../../../sdk/shell-quote.ts';
import { createProxy } from '../network/proxy.ts';
import type { Enclosure, EnclosureRequest } from './contract.ts';
import { proxyVariables } from '../network/variables.ts';
import { publicNpmrc } from './stand-ins.ts';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty'];

/** Seatbelt judges each path as it is opened, so it needs no placeholders and no search for what a glob matches. */
export async function encloseWithSeatbelt(request: EnclosureRequest): Promise<Enclosure> {
  const { launch, folders, network } = request;
  let httpProxyPort: number | undefined;
  if (network) {
    const proxy = createProxy(network).listen(0, '127.0.0.1').unref();
    request.onEnd(() => proxy.close().closeAllConnections());
    await once(proxy, 'listening');
    httpProxyPort = (proxy.address() as AddressInfo).port;
  }

  function fileConfig(): Pick<Parameters<typeof wrapCommandWithSandboxMacOS>[0], 'readConfig' | 'writeConfig'> {
    const boundary = request.boundary();
    const { writable, protectedPaths, hidden, readable } = request.rules.fixedRules(boundary, folders);
    const patterns = boundary.hiddenPaths.filter((glob) => splitGlob(glob).pattern !== '');
    const unusual = [...(boundary.unusualPaths ?? []), ...request.rules.nestedPaths(boundary).unusualPaths];
    return {
      readConfig: { denyOnly: patterns, literalDenyOnly: hidden, literalAllowWithinDeny: [...readable, ...writable] },
      writeConfig: {
        allowOnly: [...DEVICES, `${folders.run}/pipe-*[0-9]`],
        literalAllowOnly: writable,
        denyWithinAllow: [...patterns, ...(boundary.protectedGlobs ?? [])],
        literalDenyWithinAllow: [
          ...protectedPaths,
          ...unusual,
          ...hidden.filter((folder) => ![...writable, folders.run].some((inner) => inner.startsWith(`${folder}/`))),
        ],
      },
    };
  }

  const files = fileConfig();
  const npmrc = publicNpmrc(files.readConfig?.literalDenyOnly ?? [], request.workspace, folders.run);
  // The library sets variables of its own, which these overrule.
  const variables = {
    ...(npmrc && { npm_config_userconfig: npmrc.source }),
    ...(folders.temp && { TMPDIR: folders.temp }),
    ...(network && httpProxyPort && proxyVariables(httpProxyPort, network.sharesLoopback)),
  };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const wrapped = wrapCommandWithSandboxMacOS({
    command: `export ${shellQuote('CLAW_SANDBOX=seatbelt', ...assignments)}; exec ${shellQuote(launch.file, ...launch.args)}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    httpProxyPort,
    allowLocalBinding: network?.sharesLoopback,
    allowUnixSockets: folders.temp ? [folders.temp] : [],
    ...files,
  });
  return {
    launch: { ...launch, file: '/bin/sh', args: ['-c', `exec /usr/bin/${wrapped}`] },
    connected: Promise.resolve(),
    isIntact: () => true,
    refresh: async () => JSON.stringify(fileConfig()) === JSON.stringify(files),
  };
}
