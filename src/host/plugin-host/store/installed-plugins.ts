import { readSealed, writeSealed } from '../../../lib/files/sealed-file.ts';
import { slug } from '../../../lib/text/strings.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { ThirdPartyPlugin } from '../isolated/isolated-plugin.ts';
import type { PluginDescription } from '../runner/describe.ts';
import type { Pin } from './lock-file.ts';

const RECORD = 'consent';

/** What the person agreed to. The plugin is held to it, whatever its code declares later. */
interface InstallRecord {
  description: PluginDescription;
  /** Relative to the folder. */
  entry: string;
}

/** Every start asks this for each plugin, and `path.join` would be a third of that work. */
export function installDir(workspace: Workspace, pin: Pin): string {
  return `${storeDir(workspace)}/${slug(pin.package)}-${pin.digest}`;
}

export function recordConsent(folder: string, consent: InstallRecord): void {
  writeSealed(`${folder}/${RECORD}`, consent);
}

/** Undefined unless exactly these versions are installed. */
export function installedPlugin(workspace: Workspace, pin: Pin): ThirdPartyPlugin | undefined {
  const folder = installDir(workspace, pin);
  const consent = readSealed(`${folder}/${RECORD}`) as InstallRecord | undefined;
  if (consent === undefined) return undefined;
  const code = { file: `${folder}/${consent.entry}`, snapshot: {} };
  return { description: consent.description, code, revision: pin.digest, version: pin.version };
}

/** Holds a folder for each installed package and set of versions. Projects that pin the same one share it. */
export function storeDir({ stateDir }: Workspace): string {
  return `${stateDir}/plugins`;
}
