import * as z from 'zod';

const count = z.int().min(0).optional();
const flag = z.boolean().optional();

export const grepInput = z.object({
  pattern: z.string().min(1),
  path: z.string().optional(),
  glob: z.string().optional(),
  type: z.string().optional(),
  output_mode: z.enum(['content', 'files_with_matches', 'count']).optional(),
  '-A': count,
  '-B': count,
  '-C': count,
  '-i': flag,
  '-n': flag,
  multiline: flag,
  head_limit: count,
  offset: count,
});

export type GrepInput = z.infer<typeof grepInput>;
