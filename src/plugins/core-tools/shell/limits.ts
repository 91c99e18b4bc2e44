import type { Workspace } from '../../../sdk/index.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from './command-input.ts';

/** The variable is the one with which Claude Code's users give slow builds more time. */
export function timeLimit(requestedMs: number | undefined, env: Workspace['env']): number {
  const wanted = [requestedMs ?? 0, Number(env.BASH_DEFAULT_TIMEOUT_MS)].find((ms) => ms > 0);
  return Math.min(wanted ?? DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
}
