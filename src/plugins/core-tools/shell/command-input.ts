import * as z from 'zod';
import { lazy } from '../../../lib/async/lazy.ts';

export const DEFAULT_TIMEOUT_MS = 120_000;
export const MAX_TIMEOUT_MS = 3_600_000;

/** Some models fill in every optional field, with 0 for a number that they do not mean. */
const unlessZero = <T>(value: T): T | undefined => (value === 0 ? undefined : value);

export const waitTarget = lazy(() =>
  z.union([z.string(), z.number()]).describe('Output regex, or port').transform(unlessZero).optional(),
);

/** The input of `bash` and of `PowerShell`. */
export const commandInput = lazy(() =>
  z.object({
    command: z.string(),
    timeout: z.number().optional().describe(`ms, default ${DEFAULT_TIMEOUT_MS}`),
    description: z.string().optional(),
    run_in_background: z.boolean().optional(),
    terminal: z.boolean().optional(),
    wait_for: waitTarget(),
    job: z.number().transform(unlessZero).optional(),
    stop: z.boolean().optional(),
    dangerouslyDisableSandbox: z.boolean().optional().describe('Only after the sandbox blocked it; asks the user'),
  }),
);

export type CommandInput = z.infer<ReturnType<typeof commandInput>>;
