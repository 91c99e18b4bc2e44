import type { JsonObject } from '../lib/json.ts';
import type { View } from './views.ts';

/** What a tool may require, from least to most. */
export const PERMISSION_LEVELS = ['read-only', 'workspace-write', 'danger-full-access'] as const;
export type PermissionLevel = (typeof PERMISSION_LEVELS)[number];

export function lowerLevel(level: PermissionLevel, other: PermissionLevel = level): PermissionLevel {
  return PERMISSION_LEVELS.indexOf(other) < PERMISSION_LEVELS.indexOf(level) ? other : level;
}

/** `prompt` and `allow` are policies: they take no part in the order of the levels. */
export const PERMISSION_MODES = [...PERMISSION_LEVELS, 'prompt', 'allow'] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

export interface ApprovalRequest {
  /** Absent when no single call is the cause, as with the sandbox's question about a domain. */
  callId?: string;
  tool: string;
  input: JsonObject;
  /** The call's subject, such as the whole command or the path. */
  summary: string;
  /** Why claw asks. */
  reason: string;
  /** What would happen, such as a diff. */
  views: View[];
  /** The rules that "always" would save. With none, "always" is not on offer. */
  rules: string[];
  /** Set for a subagent's call: its type, and the id of the call that started it. */
  subagent?: { type: string; callId: string };
}

export type Approval =
  /** `input` runs in place of the call's own. It is validated, and deny rules and read-only mode still apply to it. */
  { decision: 'once' | 'always'; input?: JsonObject } | { decision: 'deny'; reason?: string };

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

type ModeName = PermissionMode | keyof typeof MODE_ALIASES;

export const MODE_NAMES = [...PERMISSION_MODES, ...Object.keys(MODE_ALIASES)] as ModeName[];

/** The mode that a name stands for, in any letter case. It throws an error that lists the modes. */
export function parseMode(name: string): PermissionMode {
  const modes = [...PERMISSION_MODES.map((mode) => [mode, mode] as const), ...Object.entries(MODE_ALIASES)];
  const found = modes.find(([known]) => known.toLowerCase() === name.trim().toLowerCase());
  if (found === undefined) throw new Error(`"${name}" is not a permission mode. Use ${PERMISSION_MODES.join(', ')}.`);
  return found[1];
}
