import { isDeepStrictEqual } from 'node:util';
import type { Json, TrustClaim } from '../../sdk/index.ts';
import { parseRule, splitRules } from '../permissions/rule.ts';
import type { Config, ConfigOptions } from './contract.ts';
import type { Entry } from './entries.ts';
import { findConfigFiles, scopeFile } from './places.ts';
import type { Project } from './project.ts';
import type { Change } from './save.ts';
import { maskSecrets } from './secrets.ts';
import { takeSnapshot, UNTRUSTED_SOURCE, type Snapshot } from './snapshot.ts';
import { pendingLines, skippedNotice } from './trust-notice.ts';
import type { CheckedPart, Consent } from './trust.ts';

/** One reading of the files. `project` is opened on first need, so that a project with no config loads no more code. */
interface Reading {
  snapshot: Snapshot;
  project?: Project;
  openProject(): Promise<Project>;
}

export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { workspace, trustOnce = false, interactive = false } = options;
  const listeners = new Set<() => void>();
  const claims = new Map<string, TrustClaim>();
  let namedFiles: string[] = [];
  let current = await read();
  updateNamedFiles();

  function updateNamedFiles(): void {
    const files = [...new Set([...current.snapshot.namedFiles, ...(current.project?.namedFiles() ?? [])])];
    if (!isDeepStrictEqual(files, namedFiles)) namedFiles = files;
  }

  async function read(consent?: Consent, changedSource?: string): Promise<Reading> {
    const reading: Omit<Reading, 'snapshot'> = {
      async openProject() {
        const { openProject } = await import('./project.ts');
        return (reading.project ??= openProject(workspace, trustOnce, consent));
      },
    };
    const snapshot = await takeSnapshot(options, reading.openProject);
    for (const claim of claims.values()) await (await reading.openProject()).allows(claim);
    reading.project?.saveTrust(changedSource);
    return Object.assign(reading, { snapshot });
  }

  async function reload(consent?: Consent, changedSource?: string): Promise<void> {
    const next = await read(consent, changedSource);
    if (isDeepStrictEqual(next.snapshot.settings, current.snapshot.settings)) {
      next.snapshot.settings = current.snapshot.settings;
    }
    current = next;
    updateNamedFiles();
    for (const listener of listeners) listener();
  }

  async function save(changes: Change[]): Promise<void> {
    const { saveChange, withSettingsLock } = await import('./save.ts');
    await withSettingsLock(workspace, async () => {
      for (const change of changes) {
        const added = await saveChange(change, workspace);
        await reload(consentTo(added), change.file.inProject ? change.file.path : undefined);
      }
    });
  }

  const pending = (): CheckedPart[] => current.project?.pending() ?? [];

  return {
    get: () => current.snapshot.settings,
    explain: () =>
      current.snapshot.entries.map(({ key, value, source }) => ({
        key: key.join('.'),
        value: maskSecrets(value, key),
        source,
      })),
    notices() {
      const { warnings, entries } = current.snapshot;
      if (interactive || pending().length === 0) return warnings;
      const fellBack = entries.some(({ source }) => source === UNTRUSTED_SOURCE);
      return [...warnings, skippedNotice(pending(), workspace, fellBack)];
    },
    warnings: () => current.snapshot.warnings,
    unknownKeys: () => current.snapshot.unknownKeys,
    namedFiles: () => namedFiles,

    trust: () => ({ trusted: pending().length === 0, pending: pendingLines(pending(), workspace) }),
    async isTrusted(claim) {
      claims.set(JSON.stringify(claim), claim);
      const trusted = await (await current.openProject()).allows(claim);
      updateNamedFiles();
      return trusted;
    },
    async grantTrust() {
      const consent = consentToShown(pending());
      await (await import('./save.ts')).withSettingsLock(workspace, () => reload(consent));
    },

    async set(scope, name, value) {
      const { filesFor, keyParts } = await import('./save.ts');
      const key = keyParts(name);
      const files = filesFor(scope, key, workspace).slice(0, value === undefined ? undefined : 1);
      const edit = typeof value === 'function' ? { update: value } : { update: () => value, chosen: value };
      await save(files.map((file) => ({ file, key, ...edit })));
    },
    async addRule(list, text, scope = 'local') {
      const file = scopeFile(scope, workspace);
      const rules = splitRules(text).map((rule) => parseRule(rule).text);
      const adding = (rule: string): Change => ({
        file,
        key: ['permissions', list],
        update: (saved) => [...new Set([...listOf(saved), rule])],
        chosen: rule,
      });
      await save(rules.map(adding));
    },
    async removeRule(text) {
      const rule = text.trim();
      let found = false;
      const update = (saved: Json | undefined): Json | undefined => {
        if (!listOf(saved).includes(rule)) return saved;
        found = true;
        return listOf(saved).filter((other) => other !== rule);
      };
      const files = findConfigFiles(workspace).filter((file) => /\/settings(\.local)?\.json$/.test(file.path));
      await save(
        files.flatMap((file) => ['allow', 'ask', 'deny'].map((list) => ({ file, key: ['permissions', list], update }))),
      );
      return found;
    },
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

function listOf(saved: Json | undefined): Json[] {
  return Array.isArray(saved) ? saved : [];
}

/** A change made through claw trusts what it added, and nothing else that the file holds. */
function consentTo(added: Entry[]): Consent {
  return (part) =>
    added.some(({ source, key, value }) => source === part.source && isDeepStrictEqual(part.content, [key, value]));
}

/** A yes covers what was shown, and not what has changed since. A config that is code brings its settings with it. */
function consentToShown(shown: CheckedPart[]): Consent {
  return (part) =>
    shown.some(
      ({ source, kind, fingerprint }) =>
        source === part.source && (fingerprint === part.fingerprint || (kind === 'code' && part.kind === 'setting')),
    );
}
