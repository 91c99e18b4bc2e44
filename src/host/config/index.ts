import { isDeepStrictEqual } from 'node:util';
import { lazy } from '../../lib/async/lazy.ts';
import { realPath } from '../../lib/files/paths.ts';
import type { Ask, SettingOrigin, TrustClaim } from '../../sdk/index.ts';
import type { Config, ConfigOptions } from './contract.ts';
import { addingRule, removingRule, setting, type Edit } from './edits.ts';
import type { SettingEntry } from './entries.ts';
import { isFallback } from './merge.ts';
import { isInstalled, namesClaudePlugin } from './plugin-entries.ts';
import { read, type ConfigReading, type ReadRequest } from './reading.ts';
import { maskSecrets } from './secrets.ts';
import { askAboutChanges, consentToEdit, consentToShown } from './trust/consent.ts';
import { pendingLines, pendingNotices, refusalOf, waitingNotice } from './trust/notice.ts';
import type { CheckedPart, Consent } from './trust/trust.ts';
import type { WriteAccess } from './trust/write-access.ts';

export async function loadConfig(options: ConfigOptions): Promise<Config> {
  const { workspace, interactive } = options;
  const listeners = new Set<(isGrant: boolean) => void>();
  const claims = new Map<string, TrustClaim>();
  const store = lazy(async () => new (await import('./trust/baseline-store.ts')).BaselineStore(workspace.stateDir));
  /** Set once a tool is about to write. */
  let access: WriteAccess | undefined;
  let isStarting = true;
  const run = options.trustOnce
    ? (await import('./trust/run-trust.ts')).trustForRun(workspace.root, () => isStarting)
    : undefined;
  let current = await read(options, { store, run, claims: [], hasBaseline: false });
  isStarting = false;
  let namedFiles = listNamedFiles();
  /** The versions of the waiting parts that the person has heard of. */
  const known = new Set<string>();
  let reviewing: Promise<unknown> = Promise.resolve();

  function listNamedFiles(): string[] {
    const ofParts = current.project?.checked().flatMap(({ files }) => files) ?? [];
    return [...new Set([...current.namedFiles, ...ofParts])];
  }

  /** Reads the files, and applies nothing. */
  function readAgain(more: Partial<ReadRequest> = {}): Promise<ConfigReading> {
    const hasBaseline = access !== undefined;
    return read(options, { store, run, claims: [...claims.values()], earlier: current, hasBaseline, ...more });
  }

  async function reload(consent?: Consent, isGrant = false): Promise<void> {
    const next = await readAgain({ consent, reevaluates: true });
    next.settings = unlessChanged(current.settings, next.settings);
    next.claudePlugins = unlessChanged(current.claudePlugins, next.claudePlugins);
    current = next;
    namedFiles = unlessChanged(namedFiles, listNamedFiles());
    // The first write has said so if the baseline cannot be saved.
    await extendBaseline(current).catch(() => {});
    for (const listener of listeners) listener(isGrant);
  }

  async function extendBaseline(
    { admitted, pluginFiles, openProject }: ConfigReading,
    folders: string[] = [],
  ): Promise<void> {
    if (access === undefined) return;
    const baseline = await import('./trust/baseline.ts');
    const project = await openProject();
    const claimed = project.checked().filter(({ kind, trusted }) => kind === 'claim' && trusted);
    const unusedFingerprints = project.unusedFingerprints();
    await baseline.extendBaseline(
      await store(),
      {
        entries: admitted,
        running: current.entries,
        claims: claimed,
        unusedFingerprints,
        folders,
        pluginFiles,
        access,
      },
      workspace,
    );
  }

  async function asAgreedEdit<T>(files: string[], edit: () => Promise<T>): Promise<T> {
    return (await import('./trust/baseline.ts')).asAgreedEdit(await store(), files, edit, workspace);
  }

  async function grant(shown: CheckedPart[]): Promise<void> {
    await (await import('./save.ts')).withSettingsLock(workspace, () => reload(consentToShown(shown), true));
  }

  /** Resolves to whether any file changed. `ended` are held restrictions that the person has asked to remove. */
  async function save(edits: Edit[], ended: SettingEntry[] = []): Promise<boolean> {
    const { saveEdit, withSettingsLock } = await import('./save.ts');
    return withSettingsLock(workspace, async () => {
      const results = [];
      for (const edit of edits) {
        results.push(await asAgreedEdit([realPath(edit.file.path)], () => saveEdit(edit, workspace)));
      }
      const sources = edits.filter(({ file }) => file.inProject).map(({ file }) => file.path);
      await reload(consentToEdit(sources, [...results.flatMap((result) => result.asked), ...ended]));
      return results.some(({ changed }) => changed);
    });
  }

  /** The entry, as it was written, that gave a value in `get()`. That is mostly the very same object. */
  function entryAt(key: string[], value: unknown): SettingEntry | undefined {
    const find = (isEqual: (one: unknown, other: unknown) => boolean): SettingEntry | undefined =>
      current.resolved.find(({ as }) => isEqual(as.value, value) && JSON.stringify(as.key) === JSON.stringify(key))
        ?.written;
    return find(Object.is) ?? find(isDeepStrictEqual);
  }

  /** For an entry that names no script: no command can have changed it, and it does not wait for trust. */
  function isCheckedByReading({ inProject }: SettingEntry): boolean {
    return access === undefined && !current.hasBaselines && (!inProject || pendingIn(current).length === 0);
  }

  function explain(): SettingOrigin[] {
    return current.entries.map(({ key, value, source }) => ({
      key: key.join('.'),
      value: maskSecrets(value, key),
      source,
    }));
  }

  function markReviewed(): void {
    for (const { version } of pendingIn(current)) known.add(version);
  }

  async function review(ask: Ask): Promise<string | undefined> {
    // Files that cannot be read change nothing in this session, and /reload says what is wrong with them.
    const waiting = pendingIn(await readAgain().catch(() => current));
    const shown = waiting.filter(({ version }) => !known.has(version));
    if (shown.length === 0) return undefined;
    const isAgreed = interactive && (await askAboutChanges(ask, pendingLines(shown, workspace)));
    if (isAgreed) await grant(shown);
    else for (const { version } of shown) known.add(version);
    return isAgreed ? undefined : waitingNotice(shown, workspace, interactive);
  }

  return {
    get: () => current.settings,
    claudePlugins: () => current.claudePlugins,
    claudePluginEntries: () => current.resolved.map(({ as }) => as).filter(namesClaudePlugin),
    explain,
    lookUp: async (key = '') => (await import('./look-up.ts')).lookUp(explain(), key),
    notices() {
      const missed = pendingIn(current).filter(
        ({ source, isForTerminal }) => !isForTerminal && !current.isLeftOut(source),
      );
      return [
        ...current.warnings,
        ...(interactive ? [] : pendingNotices(missed, workspace, current.entries.some(isFallback))),
      ];
    },
    warnings: () => current.warnings,
    unknownKeys: () => current.unknownKeys,
    namedFiles: () => namedFiles,

    trust() {
      const pending = pendingIn(current);
      return { trusted: pending.length === 0, pending: pendingLines(pending, workspace) };
    },
    async isTrusted(claim) {
      const isNew = !claims.has(JSON.stringify(claim));
      claims.set(JSON.stringify(claim), claim);
      let trusted = await (await current.openProject()).allows(claim);
      // That reading may be older than the baseline, and then cannot tell what this session's commands have changed.
      if (trusted && access !== undefined) {
        const { openProjectConfig } = await import('./trust/project.ts');
        trusted = await openProjectConfig({ workspace, store: await store(), run }).allows(claim);
      }
      namedFiles = unlessChanged(namedFiles, listNamedFiles());
      if (isNew && trusted) await extendBaseline(current).catch(() => {});
      return trusted;
    },
    async verify(key, value) {
      const entry = entryAt(key, value);
      if (entry === undefined) throw new Error('It is no longer in the settings.');
      if (key[0] === 'plugins' && isInstalled(entry) && isCheckedByReading(entry)) return {};
      const { openProjectConfig } = await import('./trust/project.ts');
      const part = await openProjectConfig({ workspace, store: await store(), run }).check(entry);
      if (!part.trusted) throw new Error(refusalOf(part, workspace, interactive));
      return part.digests;
    },
    grantTrust: () => grant(pendingIn(current)),
    markReviewed,
    reviewChanges(ask) {
      const result = reviewing.then(() => review(ask));
      reviewing = result.catch(() => {});
      return result;
    },

    async recordBaseline(given, configFolders) {
      // What the person has changed since the start is theirs, so the files count, and not what is in force.
      const reading = access === undefined ? await readAgain().catch(() => current) : current;
      access = given;
      await extendBaseline(reading, configFolders);
    },
    asAgreedEdit,
    async close() {
      if (access === undefined || (await store()).own() === undefined) return;
      (await store()).end();
      await readAgain();
    },

    async set(scope, key, value) {
      await save(setting(workspace, scope, key, value));
    },
    async addRule(list, rule, scope = 'local') {
      await save(addingRule(workspace, list, rule, scope));
    },
    async removeRule(rule) {
      const isRule = ({ key, value }: SettingEntry): boolean =>
        /^permissions\.(ask|deny)$/.test(key.join('.')) && value === rule.trim();
      const before = current.entries.filter(isRule);
      const isSaved = await save(removingRule(workspace, rule), before);
      return isSaved || current.entries.filter(isRule).length < before.length;
    },
    async reload() {
      claims.clear();
      await reload();
      markReviewed();
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}

function pendingIn({ project }: ConfigReading): CheckedPart[] {
  return project?.pending() ?? [];
}

/** Others cache by identity, so a value that is equal stays the same object. */
function unlessChanged<T>(earlier: T, later: T): T {
  return isDeepStrictEqual(earlier, later) ? earlier : later;
}
