import * as z from 'zod';
import { defineCommand, EFFORTS } from '../../../sdk/index.ts';
import { pick } from '../pick.ts';

const LEVELS = [...EFFORTS, 'default'] as const;

export default defineCommand({
  name: 'effort',
  description: 'Choose how hard the model thinks in this session',
  requiredPermission: 'read-only',
  immediate: true,
  argsSchema: z.object({ level: z.string().toLowerCase().pipe(z.enum(LEVELS)).optional() }),
  run({ level }, context) {
    const { host } = context;
    const onPick = (chosen: string): string => {
      host.model.setEffort(EFFORTS.find((effort) => effort === chosen));
      return `Effort is now ${chosen}.`;
    };
    if (level !== undefined) return onPick(level);
    const current = host.conversation.status().effort ?? 'default';
    const choices = LEVELS.map((value) => ({
      value,
      label: value,
      description: value === current ? 'current' : undefined,
    }));
    return pick({ question: 'How much effort?', choices, usage: '/effort <level>', onPick }, context);
  },
});
