import { Config } from '@oclif/core/config';
import type { Interfaces } from '@oclif/core';
import { PACKAGE_ROOT, VERSION } from '../installation.ts';

export function loadOclifConfig(commands?: Interfaces.OclifConfiguration['commands']): Promise<Config> {
  const description = 'A terminal coding agent. Run claw to talk to it, or claw -p "task" to run one task.';
  const oclif = { bin: 'claw', topicSeparator: ' ' as const, description, commands };
  return Config.load({
    root: PACKAGE_ROOT,
    pjson: { name: 'claw', version: VERSION, oclif },
    ignoreManifest: true,
    // oclif's own plugins would load into the host, which claw's never do.
    userPlugins: false,
    devPlugins: false,
  });
}
