import { EXIT_CODES } from '../frontends/exit.ts';

/** The command line itself is wrong. */
export class UsageError extends Error {
  readonly exitCode: number = EXIT_CODES.usage;
}
