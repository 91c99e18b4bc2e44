import { once } from 'node:events';
import fs from 'node:fs';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { wrapCommandWithSandboxMacOS } from '@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js';
import { shellQuote } from '../../lib/bash/quote.ts';
import { splitGlob } from '../../lib/files/path-globs.ts';
import { realPath } from '../../lib/files/paths.ts';
import { createProxy } from './network/proxy.ts';
import { proxyVariables } from './network/variables.ts';
import type { SandboxLaunch, SandboxRequest } from './platform.ts';
import { publicNpmrc } from './substitute-files.ts';

const DEVICES = ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/tty'];

/** Seatbelt judges each path as it is opened, so it needs no search for what a glob matches. */
export async function planSeatbeltLaunch(request: SandboxRequest): Promise<SandboxLaunch> {
  const { launch, runFolder, network } = request;
  let httpProxyPort: number | undefined;
  if (network) {
    const proxy = createProxy(network).listen(0, '127.0.0.1').unref();
    request.onEnd(() => proxy.close().closeAllConnections());
    await once(proxy, 'listening');
    httpProxyPort = (proxy.address() as AddressInfo).port;
  }

  // Programs make sockets in TMPDIR, and the person's own, such as an editor's, must stay out of reach.
  const temp = launch.env.TMPDIR && realPath(path.join(launch.env.TMPDIR, `claw-sandbox-${process.getuid?.()}`));
  if (temp) fs.mkdirSync(temp, { recursive: true, mode: 0o700 });

  function fileConfig(): Pick<
    Parameters<typeof wrapCommandWithSandboxMacOS>[0],
    'readConfig' | 'writeConfig' | 'allowUnixSockets'
  > {
    const boundary = request.boundary();
    const { writable, protectedPaths, hidden, readable } = request.rules.fixedRules(boundary);
    const patterns = boundary.hiddenPaths.filter((glob) => splitGlob(glob).pattern !== '');
    const holdsNothingOpen = (folder: string): boolean =>
      ![...writable, runFolder].some((inner) => inner.startsWith(`${folder}/`));
    return {
      allowUnixSockets: [...(boundary.sockets ?? []), ...(temp ? [temp] : [])],
      readConfig: { denyOnly: patterns, literalDenyOnly: hidden, literalAllowWithinDeny: [...readable, ...writable] },
      writeConfig: {
        // This only drops the library's own list of project files to protect, with which git cannot work.
        allowByDefault: true,
        allowOnly: [...DEVICES, `${runFolder}/pipe-*[0-9]`],
        literalAllowOnly: writable,
        denyWithinAllow: [...patterns, ...(boundary.protectedGlobs ?? [])],
        literalDenyWithinAllow: [...protectedPaths, ...hidden].filter(holdsNothingOpen),
      },
    };
  }

  const files = fileConfig();
  const npmrc = publicNpmrc(files.readConfig?.literalDenyOnly ?? [], request.workspace, runFolder);
  // The library sets variables of its own, which these overrule.
  const variables = {
    ...(npmrc && { npm_config_userconfig: npmrc.source }),
    ...(temp && { TMPDIR: temp }),
    ...(network && httpProxyPort && proxyVariables(httpProxyPort, network.sharesLoopback, launch.env)),
  };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  const wrapped = wrapCommandWithSandboxMacOS({
    command: `export ${shellQuote('CLAW_SANDBOX=seatbelt', ...assignments)}; exec ${shellQuote(launch.file, ...launch.args)}`,
    binShell: '/bin/sh',
    needsNetworkRestriction: true,
    httpProxyPort,
    allowLocalBinding: network?.sharesLoopback,
    allowPty: true,
    // Go programs such as gh check certificates through trustd.
    enableWeakerNetworkIsolation: network !== undefined,
    ...files,
  });
  return {
    launch: { ...launch, file: '/bin/sh', args: ['-c', `exec /usr/bin/${wrapped}`] },
    connected: Promise.resolve(),
    isIntact: () => true,
    refresh: async () => JSON.stringify(fileConfig()) === JSON.stringify(files),
  };
}
