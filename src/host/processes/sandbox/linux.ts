import { entryPath } from '../../installation.ts';
import { openGate } from '../network/gate.ts';
import { PROXY_PORT } from '../network/protocol.ts';
import { followIndex } from './blanks.ts';
import { bubblewrapArgs } from './bubblewrap.ts';
import type { Enclosure, EnclosureRequest } from './contract.ts';
import { withEmptyRoot } from './empty-root.ts';
import { proxyVariables, tempVariables } from './environment.ts';
import { planMounts, rememberMounts, type Mount } from './mounts.ts';
import { holdPlaceholders, makePlaceholderContent } from './placeholders.ts';
import { withStandIns } from './stand-ins.ts';

/** Starts the bridge beside the program, with none of the user's Node options. */
const WITH_BRIDGE = '(/usr/bin/env -i "$1" "$2" "$3" "$4" </dev/null >/dev/null &); shift 4; exec "$@"';

export async function encloseWithBubblewrap(bwrap: string, request: EnclosureRequest): Promise<Enclosure> {
  const { workspace, launch, folders, network, onEnd } = request;
  const plan = (): Mount[] => planMounts(request.rules.linuxRules(request.boundary(), folders));
  const mounts = plan();
  const placeholders = mounts.filter(({ access }) => access === 'placeholder').map(({ path }) => path);
  onEnd(holdPlaceholders(placeholders, folders.run, request.keeper));
  const fulfils = rememberMounts(mounts);

  const gate = network && (await openGate(folders.run, network));
  if (gate) onEnd(gate.close);
  const bridge = gate
    ? [
        '/bin/sh',
        '-c',
        WITH_BRIDGE,
        'sh',
        process.execPath,
        entryPath('sandbox-bridge'),
        folders.run,
        String(network.sharesLoopback),
      ]
    : [];
  const shown = withStandIns(request.emptyRoot ? withEmptyRoot(mounts, request) : mounts, workspace, folders.run);
  const updateBlanks = followIndex(shown.blanks, workspace, request.boundary().writable.includes(workspace.root));
  await updateBlanks();
  const setup = {
    cwd: launch.cwd,
    placeholderContent: makePlaceholderContent(folders.run),
    sharedMemory: folders.forCommands || folders.temp !== undefined,
  };
  // Even a test run or a long `sort` needs temp files. Where nothing on disk can be written, they stay in memory.
  const temp = folders.forCommands && folders.temp === undefined ? tempVariables('/dev/shm') : {};
  return {
    launch: {
      file: bwrap,
      args: [...bubblewrapArgs(shown.mounts, setup), ...bridge, launch.file, ...launch.args],
      cwd: '/',
      env: { ...launch.env, ...temp, ...shown.env, ...(network && proxyVariables(PROXY_PORT, network.sharesLoopback)) },
    },
    connected: gate?.connected ?? Promise.resolve(),
    isIntact: () => fulfils(mounts),
    async refresh() {
      const networkIsUp = gate?.refresh() ?? true;
      await updateBlanks();
      return fulfils(plan()) && (await networkIsUp);
    },
  };
}
