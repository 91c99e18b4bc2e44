import { isDeepStrictEqual } from 'node:util';
import type { TrustClaim } from '../../sdk/index.ts';
import { consentToEdit, consentToShown } from './consent.ts';
import type { Config, ConfigOptions } from './contract.ts';
import { addingRule, removingRule, setting, type Edit } from './edits.ts';
import type { Project } from './project.ts';
import { maskSecrets } from './secrets.ts';
import { takeSnapshot, UNTRUSTED_SOURCE, type Snapshot } from './snapshot.ts';
import { pendingLines, skippedNotice } from './trust-notice.ts';
import type { CheckedPart, Consent } from './trust.ts';

/** One reading of the files. `project` is opened on first need, so that a project with no config loads no more code. */
interface Reading extends Snapshot {
  project?: Project;
  openProject(): Promise<Project>;
}

async function read(options: ConfigOptions, claims: Iterable<TrustClaim>, consent?: Consent): Promise<Reading> {
  const reading: Omit<Reading, keyof Snapshot> = {
    async openProject() {
      const { openProject } = await import('./project.ts');
      return (reading.project ??= openProject(options.workspace, options.trustOnce === true, consent));
    },
  };
  const snapshot = await takeSnapshot(options, reading.openProject);
  for (const claim of claims) await (await reading.openProject()).allows(claim);
  reading.project?.saveTrust();
  return Object.assign(reading, snapshot);
}

export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { workspace, interactive } = options;
  const listeners = new Set<() => void>();
  const claims = new Map<string, TrustClaim>();
  let current = await read(options, []);
  let namedFiles = listNamedFiles();
  const pending = (): CheckedPart[] => current.project?.pending() ?? [];

  function listNamedFiles(): string[] {
    return [...new Set([...current.namedFiles, ...(current.project?.namedFiles() ?? [])])];
  }

  async function reload(consent?: Consent): Promise<void> {
    const next = await read(options, claims.values(), consent);
    next.settings = unlessChanged(current.settings, next.settings);
    current = next;
    namedFiles = unlessChanged(namedFiles, listNamedFiles());
    for (const listener of listeners) listener();
  }

  /** Resolves to whether any file changed. */
  async function save(edits: Edit[]): Promise<boolean> {
    const { saveEdit, withSettingsLock } = await import('./save.ts');
    return withSettingsLock(workspace, async () => {
      const results = [];
      for (const edit of edits) results.push(await saveEdit(edit, workspace));
      const sources = edits.filter(({ file }) => file.inProject).map(({ file }) => file.path);
      const asked = results.flatMap((result) => result.asked);
      await reload(consentToEdit(sources, asked));
      return results.some(({ changed }) => changed);
    });
  }

  return {
    get: () => current.settings,
    explain: () =>
      current.entries.map(({ key, value, source }) => ({ key: key.join('.'), value: maskSecrets(value, key), source })),
    notices() {
      if (interactive || pending().length === 0) return current.warnings;
      const fellBack = current.entries.some(({ source }) => source === UNTRUSTED_SOURCE);
      return [...current.warnings, skippedNotice(pending(), workspace, fellBack)];
    },
    warnings: () => current.warnings,
    unknownKeys: () => current.unknownKeys,
    namedFiles: () => namedFiles,

    trust: () => ({ trusted: pending().length === 0, pending: pendingLines(pending(), workspace) }),
    async isTrusted(claim) {
      claims.set(JSON.stringify(claim), claim);
      const trusted = await (await current.openProject()).allows(claim);
      namedFiles = unlessChanged(namedFiles, listNamedFiles());
      return trusted;
    },
    async grantTrust() {
      const consent = consentToShown(pending());
      await (await import('./save.ts')).withSettingsLock(workspace, () => reload(consent));
    },

    async set(scope, key, value) {
      await save(setting(workspace, scope, key, value));
    },
    async addRule(list, rule, scope = 'local') {
      await save(addingRule(workspace, list, rule, scope));
    },
    removeRule: (rule) => save(removingRule(workspace, rule)),
    reload() {
      claims.clear();
      return reload();
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

/** Others cache by identity, so a value that is equal stays the same object. */
function unlessChanged<T>(earlier: T, later: T): T {
  return isDeepStrictEqual(earlier, later) ? earlier : later;
}
