import { defineCommand } from '../../../sdk/index.ts';

export default defineCommand({
  name: 'version',
  description: "Show claw's version",
  requiredPermission: 'read-only',
  immediate: true,
  run: (_args, { host }) => `claw ${host.version}`,
});
