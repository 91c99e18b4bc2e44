import type { PermissionMode, TrustClaim, Workspace } from '../../sdk/index.ts';
import { shortPath } from '../../sdk/paths.ts';
import type { Entry } from './entries.ts';
import { evaluateConfig } from './evaluate.ts';
import { pathsWrittenIn, withImports } from './imports.ts';
import { dataLayer, readLayer, type Layer } from './layers.ts';
import { filesNamedBy, filesNamedIn } from './named-files.ts';
import { isCode, type ConfigFile } from './places.ts';
import { openTrust, type CheckedPart, type Consent, type Part } from './trust.ts';
import { couldGuard, describeEntry, widens } from './widening.ts';

/** Reads a project's files, and lets through only what tightens or is trusted. */
export interface Project {
  /** `mode` is what the layers before this one have set. */
  read(file: ConfigFile, mode: PermissionMode): Promise<Layer>;
  allows(claim: TrustClaim): Promise<boolean>;
  pending(): CheckedPart[];
  /** The code that has been named so far, trusted or not. */
  namedFiles(): string[];
  saveTrust(): void;
}

export function openProject(workspace: Workspace, trustOnce: boolean, consent?: Consent): Project {
  const trust = openTrust(workspace, consent);
  const named = new Set<string>();
  const names = (files: string[]): string => files.map((file) => shortPath(file, workspace)).join(', ');

  function allows(part: Part): boolean {
    for (const file of part.files) named.add(file);
    return trust.allows(part) || trustOnce;
  }

  async function codeLayer(file: ConfigFile): Promise<Layer> {
    const [, ...imports] = withImports([file.path]);
    const mentioned = pathsWrittenIn(file.path).filter((other) => !imports.includes(other));
    const part: Part = {
      source: file.path,
      kind: 'code',
      content: null,
      files: [file.path, ...imports, ...trust.loadedBy(file.path)],
      lines: [
        `runs as code${imports.length > 0 ? `, with ${names(imports)}` : ''}, and may set anything`,
        ...mentioned.map((other) => `names ${names([other])}`),
      ],
      couldGuard: true,
    };
    if (!allows(part)) return { entries: [], warnings: [], unknownKeys: [] };
    return readLayer(file, workspace, async () => {
      const { value, files } = await evaluateConfig(file.path, workspace);
      trust.bindLoaded(part, files);
      return value;
    });
  }

  async function admits(entry: Entry): Promise<boolean> {
    const files = await filesNamedBy(entry, workspace);
    // Trusted code may compute what it likes, but the scripts that it names can change without it.
    const isComputed = isCode(entry.source);
    if (isComputed && files.length === 0) return true;
    const content = [entry.key, isComputed ? names(files) : entry.value];
    const lines = describeEntry(entry);
    return allows({ source: entry.source, kind: 'setting', content, files, lines, couldGuard: couldGuard(entry) });
  }

  return {
    async read(file, mode) {
      const layer = await (isCode(file.path) ? codeLayer(file) : dataLayer(file, workspace));
      const entries: Entry[] = [];
      for (const entry of layer.entries) if (!widens(entry, mode) || (await admits(entry))) entries.push(entry);
      return { ...layer, entries };
    },
    async allows({ source, description, commands = [] }) {
      const files = await filesNamedIn(commands, workspace);
      const content = [description, commands];
      return allows({ source, kind: 'claim', content, files, lines: [description], couldGuard: false });
    },
    pending: () => (trustOnce ? [] : trust.pending()),
    namedFiles: () => [...named],
    saveTrust: trust.save,
  };
}
