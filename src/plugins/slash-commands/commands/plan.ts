import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';

const METHOD = 'Explore without changing anything, then present a plan with ExitPlanMode. Carry it out once I approve.';

export default defineCommand({
  name: 'plan',
  description: 'Plan a task read-only, and go on once you approve. Alone, it turns plan mode on or off',
  requiredPermission: 'read-only',
  overridable: true,
  argsSchema: z.object({ task: z.string().optional() }),
  run({ task }, { host: { permissions } }) {
    if (task === undefined && permissions.mode() === 'read-only') {
      permissions.leavePlanMode();
      return `Plan mode is off. The mode is ${permissions.mode()}.`;
    }
    permissions.setMode('read-only');
    if (task === undefined) return 'Plan mode is on: nothing changes until you approve a plan, or run /plan again.';
    return { prompt: `${task}\n\n${METHOD}` };
  },
});
