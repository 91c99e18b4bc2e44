import path from 'node:path';
import type { FileDigests, Workspace } from '../../../sdk/index.ts';
import { changesTo } from './baseline.ts';
import type { Baseline } from './baseline-store.ts';
import { digestsOf, fingerprint } from './fingerprint.ts';
import type { Binding, ConfigPart } from './parts.ts';
import { readTrust, writeTrust, type TrustedSources } from './record.ts';

/** A part as its files stood at one moment. */
export interface PartVersion extends ConfigPart {
  digests: FileDigests;
  fingerprint: string;
  /** The files behind it that a command may have changed. */
  changes: FileDigests;
  /** Differs whenever the part, its files or those changes do. */
  version: string;
}

export interface CheckedPart extends PartVersion {
  trusted: boolean;
  /** Whether the person is agreeing to it just now. */
  isAgreed: boolean;
  /** Whether its trust outlasts this run. */
  isLasting: boolean;
}

/** What the person is trusting just now, by a yes or by a change made through claw. */
export interface Consent {
  /** The files that it is about. What they no longer hold is forgotten. */
  sources: string[];
  covers(part: PartVersion): boolean;
}

/** What `--trust` has covered. It is never recorded. */
export interface RunTrust {
  /** Whether a part that is seen for the first time is as it was at the start. */
  admits(part: ConfigPart): boolean;
  versions: Set<string>;
  /** By config that is code, the files that it loaded. */
  loaded: Map<string, string[]>;
}

export interface Trust {
  check(part: ConfigPart): CheckedPart;
  checked(): CheckedPart[];
  /** The recorded fingerprints that no checked part has. */
  unusedFingerprints(): { fingerprint: string; source: string }[];
  /** The files that a config that is code loaded when it last ran. */
  loadedBy(source: string): string[];
  /** Extends a trusted part to the files that it turned out to load, such as installed packages. */
  bindLoaded(part: CheckedPart, files: string[]): CheckedPart;
  /** Records the consent and the newly bound files, if there are any. */
  save(): void;
}

/** The trust in one reading of the config. */
export function openTrust(workspace: Workspace, baselines: Baseline[], run?: RunTrust, consent?: Consent): Trust {
  const { root, stateDir } = workspace;
  const recorded = readTrust(stateDir, root);
  const checked = new Map<string, CheckedPart>();
  const newlyLoaded = new Map<string, string[]>();
  /** Fingerprints of a former binding, with the ones that replace them. */
  const renewed = new Map<string, string>();
  const relative = (file: string): string => path.relative(root, file);
  const recordOf = (source: string): TrustedSources[string] | undefined => recorded[relative(source)];
  const fingerprintOf = ({ kind }: ConfigPart, { content, files }: Binding, digests = digestsOf(files)): string =>
    fingerprint([kind, content], digests, root);

  function versionOf(part: ConfigPart): PartVersion {
    const digests = digestsOf(part.files);
    const own = fingerprintOf(part, part, digests);
    const changes = changesTo({ ...part, fingerprint: own }, baselines, workspace);
    return { ...part, digests, fingerprint: own, changes, version: fingerprint([part.id, own], changes) };
  }

  function isRecorded(part: PartVersion): boolean {
    const { fingerprints = [] } = recordOf(part.source) ?? {};
    if (fingerprints.includes(part.fingerprint)) return true;
    const binding = fingerprints.length > 0 ? part.formerBinding?.() : undefined;
    const former = binding && fingerprintOf(part, binding);
    if (!former || !fingerprints.includes(former)) return false;
    renewed.set(former, part.fingerprint);
    return true;
  }

  /** A change that another session agrees to leaves the run's trust as it is. */
  const runVersions = (part: PartVersion): string[] => [part.version, fingerprint([part.id, part.fingerprint])];

  function isTrustedForRun(part: PartVersion): boolean {
    // Nobody has seen that a restriction is gone, so only an answer ends it.
    if (run === undefined || part.kind === 'removal') return false;
    if (run.admits(part)) for (const version of runVersions(part)) run.versions.add(version);
    return run.versions.has(part.version);
  }

  return {
    check(unchecked) {
      const part = versionOf(unchecked);
      const isAgreed = consent?.covers(part) ?? false;
      const isLasting = part.needsTrust && part.kind !== 'removal' && (isAgreed || isRecorded(part));
      const isUnchanged = Object.keys(part.changes).length === 0;
      const trusted = isTrustedForRun(part) || isAgreed || (isUnchanged && (isLasting || !part.needsTrust));
      const result = { ...part, trusted, isAgreed, isLasting };
      checked.set(part.id, result);
      return result;
    },
    checked: () => [...checked.values()],
    unusedFingerprints() {
      const present = new Set([...checked.values()].map((part) => part.fingerprint));
      return Object.entries(readTrust(stateDir, root)).flatMap(([source, { fingerprints }]) =>
        fingerprints.flatMap((one) =>
          present.has(one) ? [] : { fingerprint: one, source: path.resolve(root, source) },
        ),
      );
    },
    loadedBy: (source) => [
      ...(recordOf(source)?.loaded ?? []).map((file) => path.resolve(root, file)),
      ...(run?.loaded.get(source) ?? []),
    ],
    bindLoaded(part, loaded) {
      if (loaded.every((file) => part.files.includes(file))) return part;
      const files = [...new Set([...part.files, ...loaded])];
      const digests = { ...digestsOf(files), ...part.digests };
      const own = fingerprintOf(part, part, digests);
      const bound = { ...part, files, digests, fingerprint: own, version: fingerprint([part.id, own]) };
      checked.set(part.id, bound);
      if (part.isLasting) newlyLoaded.set(part.source, files.map(relative));
      else run?.loaded.set(part.source, files);
      run?.versions.add(bound.version);
      return bound;
    },
    save() {
      const changed = [...(consent?.sources ?? []), ...newlyLoaded.keys()];
      if (changed.length + renewed.size === 0) return;
      const sources = readTrust(stateDir, root);
      for (const source of Object.values(sources)) {
        source.fingerprints = source.fingerprints.map((former) => renewed.get(former) ?? former);
      }
      for (const source of changed) {
        const parts = [...checked.values()].filter((part) => part.source === source && part.isLasting);
        const loaded = newlyLoaded.get(source) ?? recordOf(source)?.loaded;
        sources[relative(source)] = { fingerprints: parts.map((part) => part.fingerprint), loaded };
      }
      try {
        writeTrust(stateDir, root, sources);
      } catch (error) {
        // A former binding still holds where the record cannot be written.
        if (changed.length > 0) throw error;
      }
    },
  };
}
