import { bubblewrapArgs } from './bubblewrap.ts';
import { followIndex } from './masked-file-stamps.ts';
import { planMounts, rememberMounts, type Mount } from './mounts.ts';
import { openNetwork } from './network/index.ts';
import { prepareOverlays } from './overlays.ts';
import type { SandboxLaunch, SandboxRequest } from './platform.ts';
import { withSubstitutes } from './substitute-files.ts';

export async function planBubblewrapLaunch(bwrap: string, request: SandboxRequest): Promise<SandboxLaunch> {
  const { workspace, launch, runFolder, sharedMemory, network, overlays: caches } = request;
  const plan = (): Mount[] => planMounts(request.rules.linuxRules(request.boundary(), caches?.folders ?? []));
  const mounts = plan();
  const matchesMounts = rememberMounts(mounts);

  const connection = network && openNetwork(network, launch.env);
  if (connection) request.onEnd(connection.close);
  const shown = withSubstitutes(mounts, workspace, runFolder);
  const updateMaskedFiles = followIndex(shown.masked, workspace, request.boundary().writable.includes(workspace.root));
  await updateMaskedFiles();
  const overlays = caches && prepareOverlays(caches.folders, caches.layers, caches.method, bwrap);
  const args = [
    ...bubblewrapArgs(shown.mounts, { cwd: launch.cwd, sharedMemory, overlays }),
    ...(connection?.wrapper ?? []),
    launch.file,
    ...launch.args,
  ];
  return {
    launch: {
      file: bwrap,
      args: overlays?.wrap(args) ?? args,
      cwd: '/',
      env: { ...launch.env, ...shown.env, ...connection?.env },
      ipc: connection?.ipc,
    },
    connected: connection?.connected ?? Promise.resolve(),
    isIntact: () => matchesMounts(mounts),
    async refresh() {
      const networkIsUp = connection?.refresh() ?? true;
      await updateMaskedFiles();
      return matchesMounts(plan()) && (await networkIsUp);
    },
  };
}
