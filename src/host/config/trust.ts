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

/** Says which parts the person is trusting just now, by a yes or by a change made through claw. */
export type Consent = (part: Part & { fingerprint: string }) => boolean;

export interface Trust {
  allows(part: Part): boolean;
  pending(): CheckedPart[];
  /** The files that a config that is code loaded when it last ran. */
  loadedBy(source: string): string[];
  /** Extends a trusted part to the files that it turned out to load, such as installed packages. */
  bindLoaded(part: Part, files: string[]): void;
  /** Records what has newly been trusted, and forgets what those files, and `changedSource`, no longer hold. */
  save(changedSource?: string): void;
}

/** The trust in one reading of a project. */
export function openTrust({ root, stateDir }: Workspace, consent?: Consent): Trust {
  const recorded = readTrust(stateDir, root);
  const checked = new Map<string, CheckedPart>();
  const changes = new Map<string, string[] | undefined>();
  const recordOf = (source: string): TrustedSources[string] | undefined => recorded[path.relative(root, source)];
  const printOf = (part: Part): string => fingerprint([part.kind, part.content], part.files, root);
  const remember = (part: CheckedPart): void => void checked.set(JSON.stringify([part.source, part.content]), part);

  return {
    allows(unchecked) {
      const part = { ...unchecked, fingerprint: printOf(unchecked) };
      const wasTrusted = recordOf(part.source)?.fingerprints.includes(part.fingerprint) === true;
      const trusted = wasTrusted || consent?.(part) === true;
      if (trusted && !wasTrusted && !changes.has(part.source)) changes.set(part.source, undefined);
      remember({ ...part, trusted });
      return trusted;
    },
    pending: () => [...checked.values()].filter(({ trusted }) => !trusted),
    loadedBy: (source) => (recordOf(source)?.loaded ?? []).map((file) => path.resolve(root, file)),
    bindLoaded(part, loaded) {
      if (loaded.every((file) => part.files.includes(file))) return;
      const extended = { ...part, files: [...new Set([...part.files, ...loaded])] };
      remember({ ...extended, fingerprint: printOf(extended), trusted: true });
      changes.set(
        part.source,
        extended.files.map((file) => path.relative(root, file)),
      );
    },
    save(changedSource) {
      if (changedSource !== undefined && !changes.has(changedSource)) changes.set(changedSource, undefined);
      if (changes.size === 0) return;
      const sources = readTrust(stateDir, root);
      for (const [source, loaded] of changes) {
        const parts = [...checked.values()].filter((part) => part.source === source && part.trusted);
        const fingerprints = parts.map((part) => part.fingerprint);
        sources[path.relative(root, source)] = { fingerprints, loaded: loaded ?? recordOf(source)?.loaded };
      }
      writeTrust(stateDir, root, sources);
      changes.clear();
    },
  };
}
