import * as z from 'zod';

const source = z.string().min(1);

export const pluginEntry = z.union(
  [source, z.object({ source, options: z.record(z.string(), z.json()).optional(), enabled: z.boolean().optional() })],
  'expected a path or package name, or { source, options, enabled }',
);
