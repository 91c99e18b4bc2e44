import type { Json } from '../json.ts';
import type { Settings } from '../settings/index.ts';

/** `~/.claw/settings.json`, `.claw/settings.json` or `.claw/settings.local.json`. */
export type SettingsScope = 'user' | 'project' | 'local';

export interface SettingOrigin {
  /** Dotted, as in `permissions.allow`. */
  key: string;
  /** Secrets are masked. */
  value: Json;
  /** A file, a variable, `flag` or `default`. */
  source: string;
}

export interface TrustState {
  /** Whether the project's code, commands and widening settings are in force. */
  trusted: boolean;
  /** What trusting would run or widen, a line each. Empty when there is nothing to ask about. */
  pending: string[];
}

export interface SettingsApi {
  /** The merged settings, without what an untrusted project may not set. */
  get(): Settings;
  explain(): SettingOrigin[];
  trust(): TrustState;
  /** Validates, saves and applies a value, or removes it. The project's trust is kept. */
  set(scope: SettingsScope, key: string, value: Json | undefined): Promise<void>;
  /** Saves a rule for this project. */
  addRule(list: 'allow' | 'ask' | 'deny', rule: string): Promise<void>;
  /** Resolves to whether the rule was there. */
  removeRule(rule: string): Promise<boolean>;
  reload(): Promise<void>;
}
