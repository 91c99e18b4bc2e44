import * as z from 'zod';

const domain = z
  .string()
  .trim()
  .regex(/^(\*|(\*\.)?[^\s/:*[\]]+|\[[\d:a-f]+\])(:\d{1,5})?$/i, {
    error: 'Write a host such as example.com, *.example.com or localhost:5432, with no scheme or path',
  });

export const sandboxSettings = z.object({
  enabled: z.boolean().optional(),
  network: z.object({ allowedDomains: z.array(domain).optional() }).optional(),
});
