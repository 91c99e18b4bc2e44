import type { SettingsApi } from '../../sdk/index.ts';

export interface Config extends SettingsApi {
  /** What the person should hear at the start, such as what an untrusted project had skipped. */
  notices(): string[];
  /** The files that the config names as code to run, and their imports. Absolute. */
  namedFiles(): string[];
  /** Records trust in the project's present content, and reloads. */
  grantTrust(): Promise<void>;
}
