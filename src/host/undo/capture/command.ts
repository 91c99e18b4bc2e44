import * as z from 'zod';

/** A call that may write files which it does not declare: a shell line, a plugin's or an MCP server's tool, a hook. */
export const commandSchema = z.object({
  /** For the person. */
  text: z.string(),
  /** The paths that it names for writing. */
  writes: z.array(z.string()),
  runsGit: z.boolean().optional(),
  onlyTests: z.boolean().optional(),
  /** A job may run for hours, so of what changes meanwhile it owns only what it names. */
  isBackground: z.boolean().optional(),
  startedAt: z.number(),
  endedAt: z.number().optional(),
});
export type TrackedCommand = z.infer<typeof commandSchema>;

export type CommandPlan = Omit<TrackedCommand, 'startedAt' | 'endedAt'> & {
  /** It began in the step before, and still runs. */
  isCarriedOver?: boolean;
};
