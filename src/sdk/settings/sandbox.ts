import * as z from 'zod';

const domain = z
  .string()
  .trim()
  .regex(/^(\*|(\*\.)?[^\s/:*[\]]+|\[[\d:a-f]+\])(:\d{1,5})?$/i, {
    error: 'Write a host such as example.com, *.example.com or localhost:5432, with no scheme or path',
  });

export const sandboxSettings = z.object({
  enabled: z.boolean().optional(),
  /** Commands that run outside the sandbox, each written as in a `Bash(...)` rule or as a program's name. */
  excludedCommands: z.array(z.string().trim().min(1)).optional(),
  network: z
    .object({ allowedDomains: z.array(domain).optional(), allowUnixSockets: z.array(z.string().min(1)).optional() })
    .optional(),
});
