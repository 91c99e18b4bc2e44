import { followIndex } from './blanks.ts';
import { bubblewrapArgs } from './bubblewrap.ts';
import type { SandboxLaunch, SandboxRequest } from './launch.ts';
import { planMounts, rememberMounts, type Mount } from './mounts.ts';
import { openGate } from './network/gate.ts';
import { prepareOverlays } from './overlays.ts';
import { withStandIns } from './stand-ins.ts';

export async function planBubblewrapLaunch(bwrap: string, request: SandboxRequest): Promise<SandboxLaunch> {
  const { workspace, launch, runFolder, sharedMemory, network, overlays: caches } = request;
  const plan = (): Mount[] => planMounts(request.rules.linuxRules(request.boundary(), caches?.folders ?? []));
  const mounts = plan();
  const fulfils = rememberMounts(mounts);

  const gate = network && openGate(network, launch.env);
  if (gate) request.onEnd(gate.close);
  const shown = withStandIns(mounts, workspace, runFolder);
  const updateBlanks = followIndex(shown.blanks, workspace, request.boundary().writable.includes(workspace.root));
  await updateBlanks();
  const overlays = caches && prepareOverlays(caches.folders, caches.layers, caches.method, bwrap);
  const args = [
    ...bubblewrapArgs(shown.mounts, { cwd: launch.cwd, sharedMemory, overlays }),
    ...(gate?.wrapper ?? []),
    launch.file,
    ...launch.args,
  ];
  return {
    launch: {
      file: bwrap,
      args: overlays?.wrap(args) ?? args,
      cwd: '/',
      env: { ...launch.env, ...shown.env, ...gate?.env },
      ipc: gate?.ipc,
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
