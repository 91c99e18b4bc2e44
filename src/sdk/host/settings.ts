import type { Json } from '../json.ts';
import type { Settings } from '../settings/index.ts';

/** `~/.claw/settings.json`, `.claw/settings.json` or `.claw/settings.local.json`. */
export type SettingsScope = 'user' | 'project' | 'local';

export type RuleList = 'allow' | 'ask' | 'deny';

/** Dotted, as in `permissions.allow`, or the parts of a key in which a name holds a dot. */
export type SettingKey = string | readonly string[];

/** One value in force. A list has one for each of its items. */
export interface SettingOrigin {
  /** Dotted, as in `permissions.allow`. */
  key: string;
  /** Secrets are masked. */
  value: Json;
  /** A file, a variable, `flag` or `default`. */
  source: string;
}

export interface TrustState {
  /** Whether all of the project's code, commands and widening settings are in force. */
  trusted: boolean;
  /** What trusting would run or widen, a line each. Empty when there is nothing to ask about. */
  pending: string[];
}

/** A part of a project's file that runs code, widens permissions or leaves the project. */
export interface TrustClaim {
  /** The file that holds it. Absolute. */
  source: string;
  /** What it does, for the trust question, as in `/deploy runs: ./deploy.sh`. Trust is bound to this text. */
  description: string;
  /** Shell lines that it runs. Trust is also bound to the workspace scripts that they name. */
  commands?: string[];
}

export interface SettingsApi {
  /** The merged settings, without what an untrusted project may not set. The same object until something changes. */
  get(): Settings;
  explain(): SettingOrigin[];
  trust(): TrustState;
  /** Whether the person has trusted this claim. If not, it joins what is pending. */
  isTrusted(claim: TrustClaim): Promise<boolean>;
  /** Records trust in what is pending, and reloads. Call it only after the person's yes. */
  grantTrust(): Promise<void>;
  /**
   * Validates, saves and applies a value, or removes it. What it adds is trusted, and the project's trust is kept.
   * A function is given the value that this one file holds, and returns the new one.
   */
  set(
    scope: SettingsScope,
    key: SettingKey,
    value: Json | undefined | ((saved: Json | undefined) => Json | undefined),
  ): Promise<void>;
  /** Saves a rule for this project, by default in the local scope. */
  addRule(list: RuleList, rule: string, scope?: SettingsScope): Promise<void>;
  /** Resolves to whether the rule was there. */
  removeRule(rule: string): Promise<boolean>;
  reload(): Promise<void>;
  /** Calls back after each reload, save and grant of trust. It returns the way to stop. */
  onChange(listener: () => void): () => void;
}
