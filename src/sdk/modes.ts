import { PERMISSION_MODES, type PermissionMode } from './permissions.ts';

/** Claude Code's names for the modes. `dontAsk` also turns each question into a refusal. */
const MODE_ALIASES = {
  plan: 'read-only',
  acceptEdits: 'workspace-write',
  auto: 'workspace-write',
  default: 'prompt',
  manual: 'prompt',
  dontAsk: 'prompt',
  bypassPermissions: 'allow',
} as const satisfies Record<string, PermissionMode>;

export type ModeName = PermissionMode | keyof typeof MODE_ALIASES;

export const MODE_NAMES = [...PERMISSION_MODES, ...Object.keys(MODE_ALIASES)] as ModeName[];

/** The mode that a name stands for, in any letter case. It throws an error that lists the modes. */
export function parseMode(name: string): PermissionMode {
  const modes = [...PERMISSION_MODES.map((mode) => [mode, mode] as const), ...Object.entries(MODE_ALIASES)];
  const found = modes.find(([known]) => known.toLowerCase() === name.trim().toLowerCase());
  if (found === undefined) throw new Error(`"${name}" is not a permission mode. Use ${PERMISSION_MODES.join(', ')}.`);
  return found[1];
}
