import * as z from 'zod';

export const sandboxSettings = z.object({
  enabled: z.boolean().optional(),
  network: z.object({ allowedDomains: z.array(z.string()).optional() }).optional(),
});
