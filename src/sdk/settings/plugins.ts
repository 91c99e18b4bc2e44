import * as z from 'zod';

export const pluginEntry = z.union([
  z.string(),
  z.object({ source: z.string(), options: z.record(z.string(), z.json()).optional(), enabled: z.boolean().optional() }),
]);
