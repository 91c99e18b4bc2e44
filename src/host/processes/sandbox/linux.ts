import { openGate } from '../network/gate.ts';
import { followIndex } from './blanks.ts';
import { bubblewrapArgs } from './bubblewrap.ts';
import type { Enclosure, EnclosureRequest } from './contract.ts';
import { withEmptyRoot } from './empty-root.ts';
import { tempVariables } from './environment.ts';
import { planMounts, rememberMounts, type Mount } from './mounts.ts';
import { holdPlaceholders, makePlaceholderContent } from './placeholders.ts';
import { withStandIns } from './stand-ins.ts';

export async function encloseWithBubblewrap(bwrap: string, request: EnclosureRequest): Promise<Enclosure> {
  const { workspace, launch, folders, network, onEnd } = request;
  const plan = (): Mount[] => planMounts(request.rules.linuxRules(request.boundary(), folders));
  const mounts = plan();
  const placeholders = mounts.filter(({ access }) => access === 'placeholder').map(({ path }) => path);
  onEnd(holdPlaceholders(placeholders, folders.run, request.keeper));
  const fulfils = rememberMounts(mounts);

  const gate = network && (await openGate(folders.run, network));
  if (gate) onEnd(gate.close);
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
      args: [...bubblewrapArgs(shown.mounts, setup), ...(gate?.wrapper ?? []), launch.file, ...launch.args],
      cwd: '/',
      env: { ...launch.env, ...temp, ...shown.env, ...gate?.env },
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
