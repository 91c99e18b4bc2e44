import * as z from 'zod';

/** A source like this is a file or folder that runs where it is. Any other is a package to install. */
export const LOCAL_SOURCE: RegExp = /^(\.\.?(\/|$)|~?\/)/;

const source = z.string().min(1);

export const pluginEntry = z.union(
  [source, z.object({ source, options: z.record(z.string(), z.json()).optional(), enabled: z.boolean().optional() })],
  'expected a path or package name, or { source, options, enabled }',
);
