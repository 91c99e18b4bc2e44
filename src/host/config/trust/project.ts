import type { PermissionMode, Settings, TrustClaim, Workspace } from '../../../sdk/index.ts';
import { isMode, isSameEntry, namesCode, type SettingEntry } from '../entries.ts';
import { dataLayer, EMPTY_LAYER, readLayer, type Layer } from '../layers.ts';
import { isCode, type ConfigFile } from '../places.ts';
import { findRoot } from '../workspace.ts';
import { agreeTo, changedFiles, pruneBaselines } from './baseline.ts';
import type { BaselineStore } from './baseline-store.ts';
import { evaluateConfig } from './evaluate.ts';
import { claimPart, codePart, removalPart, settingPart } from './parts.ts';
import { rootEntry } from './pinned-root.ts';
import { openTrust, type CheckedPart, type Consent, type RunTrust, type Trust } from './trust.ts';
import { couldGuard, isStricter, widens } from './widening.ts';

/** What a config that is code gave, and the version that gave it. */
export type Evaluated = Map<string, { version: string; layer: Layer }>;

export interface ProjectConfigOptions {
  workspace: Workspace;
  store: BaselineStore;
  run?: RunTrust;
  consent?: Consent;
  /** From the session's reading before this one. */
  earlier?: { entries: SettingEntry[]; evaluated?: Evaluated };
  /** Whether code that has not changed runs again, since it may read the environment or the clock. */
  reevaluates?: boolean;
}

/** One reading of the config. It lets through what tightens or is trusted, and keeps what a command may have removed. */
export interface ProjectConfig extends Pick<Trust, 'checked' | 'unusedFingerprints'> {
  evaluated: Evaluated;
  read(file: ConfigFile): Promise<Layer>;
  /** What is in force of a source's layer. `mode` is what the layers before it have set. */
  filterByTrust(source: string, layer: Layer, before: Settings): Promise<Layer>;
  check(entry: SettingEntry): Promise<CheckedPart>;
  allows(claim: TrustClaim): Promise<boolean>;
  /** Adds what no layer shows: a change of the root, and changes to what only another session was given by a flag. */
  checkRest(): Promise<void>;
  pending(): CheckedPart[];
  /** Records the consent, and forgets what no longer needs to be held. */
  save(): Promise<void>;
}

export function openProjectConfig({
  workspace,
  store,
  run,
  consent,
  earlier,
  reevaluates,
}: ProjectConfigOptions): ProjectConfig {
  const baselines = store.all();
  const trust = openTrust(workspace, baselines, run, consent);
  const restrictions = baselines.flatMap((baseline) => baseline.restrictions);
  const evaluated: Evaluated = new Map();
  const sources: string[] = [];
  const missing: SettingEntry[] = [];
  const removed: SettingEntry[] = [];
  /** The ids of the parts that no question needs to show, since another part stands for them. */
  const implied = new Set<string>();
  const check = async (entry: SettingEntry): Promise<CheckedPart> => trust.check(await settingPart(entry, workspace));

  async function codeLayer(file: ConfigFile): Promise<Layer> {
    let part = trust.check(codePart(file.path, trust.loadedBy(file.path), workspace));
    let last = earlier?.evaluated?.get(file.path);
    if (part.trusted && (reevaluates || last?.version !== part.version)) {
      const layer = await readLayer(file, workspace, async () => {
        const { value, files } = await evaluateConfig(file.path, part.digests, workspace);
        part = trust.bindLoaded(part, files);
        return value;
      });
      last = { version: part.version, layer };
    }
    // In a running session, the trusted version stays in force while a change to it waits.
    if (last !== undefined) evaluated.set(file.path, last);
    return last?.layer ?? EMPTY_LAYER;
  }

  /** Code that has changed is checked at each use, so it may stay listed. That way a guard blocks. */
  async function stays(entry: SettingEntry): Promise<boolean> {
    const { trusted, changes } = await check(entry);
    const wasInForce = namesCode(entry) && earlier?.entries.some((other) => isSameEntry(entry, other));
    return trusted || wasInForce || (couldGuard(entry) && Object.keys(changes).length > 0);
  }

  async function held(source: string, written: SettingEntry[], mode: PermissionMode): Promise<SettingEntry[]> {
    const isUnread = trust.checked().some((part) => part.source === source && part.kind === 'code' && !part.trusted);
    if (!isUnread) sources.push(source);
    const kept: SettingEntry[] = [];
    for (const entry of restrictions.filter((other) => other.source === source)) {
      const isMet = isMode(entry)
        ? !isStricter(entry.value, kept.findLast(isMode)?.value ?? mode)
        : [...written, ...kept].some((other) => isSameEntry(entry, other));
      if (isMet) continue;
      const removal = trust.check(removalPart(entry, workspace));
      // What changed code holds is unknown, and the question about that code covers it.
      if (isUnread) implied.add(removal.id);
      (removal.trusted ? removed : kept).push(entry);
      if (!removal.trusted && namesCode(entry)) implied.add((await check(entry)).id);
    }
    missing.push(...kept);
    return kept;
  }

  return {
    evaluated,
    check,
    read: (file) => (isCode(file.path) ? codeLayer(file) : dataLayer(file, workspace)),
    async filterByTrust(source, layer, before) {
      const entries: SettingEntry[] = [];
      for (const entry of layer.entries)
        if (!widens(entry, before, { ...workspace, env: { ...workspace.env, ...before.env } }) || (await stays(entry)))
          entries.push(entry);
      const reached = (entries.findLast(isMode)?.value ?? before.permissionMode) as PermissionMode;
      return { ...layer, entries: [...entries, ...(await held(source, layer.entries, reached))] };
    },
    allows: async (claim) => trust.check(await claimPart(claim, workspace)).trusted,
    async checkRest() {
      const { cwd, home, root } = workspace;
      if (restrictions.some(({ source }) => source === cwd)) {
        await held(cwd, findRoot(cwd, home) === root ? [rootEntry(workspace)] : [], 'allow');
      }
      const seen = new Set(trust.checked().map(({ id }) => id));
      for (const { id, digests, passed } of baselines.flatMap((one) => (one.root === root ? one.parts : []))) {
        if (passed === undefined || seen.has(id) || Object.keys(changedFiles({ digests })).length === 0) continue;
        const rest = {
          isPassed: true,
          content: null,
          files: [],
          needsTrust: false,
          couldGuard: false,
          dependencies: () => [],
        };
        trust.check({ id, kind: 'setting', ...passed, ...rest });
      }
    },
    checked: trust.checked,
    unusedFingerprints: trust.unusedFingerprints,
    pending: () => trust.checked().filter(({ id, trusted }) => !trusted && !implied.has(id)),
    async save() {
      trust.save();
      if (baselines.length === 0) return;
      const changed = trust.checked().filter(({ changes }) => Object.keys(changes).length > 0);
      const agreed = changed.filter(({ isAgreed }) => isAgreed);
      if (removed.length + agreed.length > 0) await agreeTo(store, { removed, changed: agreed }, workspace.root);
      const waiting = changed.filter(({ isAgreed }) => !isAgreed).flatMap(({ id, fingerprint }) => [id, fingerprint]);
      // A baseline that cannot be pruned only holds more than it needs to.
      await pruneBaselines(store, { sources, missing, changed: waiting }, workspace).catch(() => {});
    },
  };
}
