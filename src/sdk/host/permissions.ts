import type { JsonObject } from '../../lib/json.ts';
import type { PermissionLevel, PermissionMode } from '../permissions.ts';

export type Decision =
  | { behavior: 'allow'; reason: string; confinement: PermissionLevel }
  /** `rules` are the narrowest that would allow this call from now on. A hook cannot answer an `insistent` question. */
  | { behavior: 'ask'; reason: string; confinement: PermissionLevel; rules: string[]; insistent?: boolean }
  | { behavior: 'deny'; reason: string };

export interface PermissionsApi {
  mode(): PermissionMode;
  /** It holds for this session. */
  setMode(mode: PermissionMode): void;
  /** Leaves read-only mode for the mode that came before it, or else the default one. */
  leavePlanMode(): void;
  /** Adds allow rules until the turn ends. It throws on a malformed one. */
  allowForTurn(rules: string[]): void;
  /** What would happen to this call, without running it. */
  check(tool: string, input: JsonObject): Promise<Decision>;
  /** Whether a rule covers, or may cover, any part of this call. */
  matches(rule: string, tool: string, input: JsonObject): Promise<boolean>;
  /** Whether a path is denied to every tool. */
  isHidden(path: string): boolean;
  /** Globs of the paths that are denied to every tool. */
  hiddenPaths(): string[];
}
