import path from 'node:path';
import type { Json, Workspace } from '../../sdk/index.ts';
import { fingerprint } from './fingerprint.ts';
import { readTrust, writeTrust, type TrustedSources } from './trust-record.ts';

/** A part of a project that has no effect until the person trusts it. Each part is trusted by itself. */
export interface Part {
  /** The file that holds it. */
  source: string;
  kind: 'code' | 'setting' | 'claim';
  /** Trust is bound to this, and to the content of `files`. */
  content: Json;
  files: string[];
  /** What it would do. */
  lines: string[];
  /** Whether it might refuse calls or prompts. */
  couldGuard: boolean;
}

export type CheckedPart = Part & { fingerprint: string; trusted: boolean };

/** What the person is trusting just now, by a yes or by a change made through claw. */
export interface Consent {
  /** The files that it is about. What they no longer hold is forgotten. */
  sources: string[];
  covers(part: Part & { fingerprint: string }): boolean;
}

export interface Trust {
  allows(part: Part): boolean;
  pending(): CheckedPart[];
  /** The files that a config that is code loaded when it last ran. */
  loadedBy(source: string): string[];
  /** Extends a trusted part to the files that it turned out to load, such as installed packages. */
  bindLoaded(part: Part, files: string[]): void;
  /** Records the consent and the newly bound files, if there are any. */
  save(): void;
}

/** The trust in one reading of a project. */
export function openTrust({ root, stateDir }: Workspace, consent?: Consent): Trust {
  const recorded = readTrust(stateDir, root);
  const checked = new Map<string, CheckedPart>();
  const newlyLoaded = new Map<string, string[]>();
  const relative = (file: string): string => path.relative(root, file);
  const recordOf = (source: string): TrustedSources[string] | undefined => recorded[relative(source)];
  const slotOf = ({ source, content }: Part): string => JSON.stringify([source, content]);
  const withFingerprint = (part: Part): Part & { fingerprint: string } => ({
    ...part,
    fingerprint: fingerprint([part.kind, part.content], part.files, root),
  });

  return {
    allows(unchecked) {
      const part = withFingerprint(unchecked);
      const trusted = recordOf(part.source)?.fingerprints.includes(part.fingerprint) || consent?.covers(part) || false;
      checked.set(slotOf(part), { ...part, trusted });
      return trusted;
    },
    pending: () => [...checked.values()].filter(({ trusted }) => !trusted),
    loadedBy: (source) => (recordOf(source)?.loaded ?? []).map((file) => path.resolve(root, file)),
    bindLoaded(part, loaded) {
      if (!checked.get(slotOf(part))?.trusted || loaded.every((file) => part.files.includes(file))) return;
      const files = [...new Set([...part.files, ...loaded])];
      checked.set(slotOf(part), { ...withFingerprint({ ...part, files }), trusted: true });
      newlyLoaded.set(part.source, files.map(relative));
    },
    save() {
      const changed = [...(consent?.sources ?? []), ...newlyLoaded.keys()];
      if (changed.length === 0) return;
      const sources = readTrust(stateDir, root);
      for (const source of changed) {
        const parts = [...checked.values()].filter((part) => part.source === source && part.trusted);
        const loaded = newlyLoaded.get(source) ?? recordOf(source)?.loaded;
        sources[relative(source)] = { fingerprints: parts.map((part) => part.fingerprint), loaded };
      }
      writeTrust(stateDir, root, sources);
    },
  };
}
