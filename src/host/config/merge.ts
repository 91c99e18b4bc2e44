import { realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import type { JsonObject, Settings } from '../../sdk/index.ts';
import type { ConfigOptions } from './contract.ts';
import { isMode, namesCode, toEntries, toSettings, winners, type SettingEntry } from './entries.ts';
import {
  dataLayer,
  EMPTY_LAYER,
  mcpConfigFile,
  mcpConfigLayer,
  readLayer,
  variableLayers,
  type Layer,
} from './layers.ts';
import { configPlaces, findConfigFiles, type ConfigFile } from './places.ts';
import { resolveEntry } from './resolve.ts';
import type { ProjectConfig } from './trust/project.ts';

/** The config as it was read at one moment. */
export interface MergedConfig {
  settings: Settings;
  /** What is in force, as it was written. */
  entries: SettingEntry[];
  /** Also what a later layer overrides. */
  admitted: SettingEntry[];
  /** Each entry in force, and how the settings have it. */
  resolved: { written: SettingEntry; as: SettingEntry }[];
  warnings: string[];
  unknownKeys: string[];
  namedFiles: string[];
}

export interface TrustFilter {
  /** It is asked for only if the project has a config file, or there are baselines. */
  project(): Promise<ProjectConfig>;
  hasBaselines: boolean;
  /** Whether a waiting part that could have been a guard makes the mode read-only. */
  mayFallBack: boolean;
}

const UNTRUSTED_SOURCE = 'untrusted project';

export function isFallback({ source }: SettingEntry): boolean {
  return source === UNTRUSTED_SOURCE;
}

/** Reads and merges every layer. */
export async function mergeLayers(options: ConfigOptions, filter: TrustFilter): Promise<MergedConfig> {
  const { overrides = {}, mcpConfigs = [], interactive } = options;
  const { cwd } = options.workspace;
  let entries = toEntries({ permissionMode: 'workspace-write', cacheTtl: interactive ? '1h' : '5m' }, 'default', cwd);
  const warnings: string[] = [];
  const unknownKeys: string[] = [];
  const add = (layer: Layer): void => {
    entries = entries.concat(layer.entries);
    warnings.push(...layer.warnings);
    unknownKeys.push(...layer.unknownKeys);
  };
  /** The variables are a later layer, but a gateway there decides what a project's model means. */
  function settingsSoFar(): Settings {
    const settings = toSettings(winners(entries));
    return {
      baseUrl: (settings.env?.ANTHROPIC_BASE_URL ?? options.workspace.env.ANTHROPIC_BASE_URL) || undefined,
      ...settings,
    };
  }

  const files = findConfigFiles(options.workspace);
  const project = filter.hasBaselines || files.some((file) => file.inProject) ? await filter.project() : undefined;
  const trustedPart = async (source: string, layer: Layer): Promise<Layer> =>
    (await project?.filterByTrust(source, layer, settingsSoFar())) ?? layer;
  async function layerOf(place: ConfigFile): Promise<Layer> {
    if (!files.some((file) => file.path === place.path)) return EMPTY_LAYER;
    return project !== undefined && place.inProject ? project.read(place) : dataLayer(place, options.workspace);
  }
  // A file that is gone may have left a restriction behind.
  for (const place of filter.hasBaselines ? configPlaces(options.workspace) : files) {
    add(await trustedPart(place.path, await layerOf(place)));
  }
  if (filter.mayFallBack && project?.pending().some((part) => part.couldGuard)) {
    entries.push(...toEntries({ permissionMode: 'read-only' }, UNTRUSTED_SOURCE, cwd));
  }

  const workspace = { ...options.workspace, env: { ...options.workspace.env, ...toSettings(winners(entries)).env } };
  for (const layer of await variableLayers(workspace)) add(layer);
  const leftOut = new Set(entries.filter(({ key }) => options.strictMcpConfig && key[0] === 'mcpServers'));
  for (const value of mcpConfigs) {
    add(await trustedPart(mcpConfigFile(value, workspace) ?? '--mcp-config', await mcpConfigLayer(value, workspace)));
  }
  add(
    await trustedPart('flag', await readLayer({ path: 'flag', folder: cwd }, workspace, () => overrides as JsonObject)),
  );

  const admitted = entries;
  entries = inForce(admitted.filter((entry) => !leftOut.has(entry)));
  const resolved = entries.flatMap((written) => {
    const { entry, unset } = resolveEntry(written, workspace);
    if (unset.length === 0) return [{ written, as: entry }];
    warnings.push(
      `The MCP server ${entry.key[1]} is skipped. Set the variable ${unset[0]}, or write \${${unset[0]}:-default}.`,
    );
    return [];
  });

  for (const folder of overrides.permissions?.additionalDirectories ?? []) {
    if (!statOf(resolvePath(folder, workspace))) warnings.push(`The added folder ${folder} does not exist.`);
  }

  const namedFiles = [
    ...mcpConfigs.flatMap((value) => mcpConfigFile(value, workspace) ?? []),
    ...files.flatMap(({ path }) => (realPath(path) === path ? [] : [realPath(path)])),
  ];
  // The project has already worked out what its own entries name in the workspace.
  for (const entry of entries.filter(namesCode)) {
    const { scriptsOf } = await import('./trust/named-files.ts');
    const scripts = await scriptsOf(entry, workspace);
    namedFiles.push(...scripts.direct('run'), ...(entry.inProject ? [] : scripts.inWorkspace('run')));
  }
  const settings = toSettings(resolved.map(({ as }) => as));
  return { settings, entries, admitted, resolved, warnings, unknownKeys, namedFiles };
}

function inForce(entries: SettingEntry[]): SettingEntry[] {
  const kept = winners(entries);
  const { disableAllHooks, disabledMcpjsonServers = [] } = toSettings(kept);
  // `dontAsk` belongs to the mode that it came with, so a later layer's mode ends it.
  const modeSource = kept.find(isMode)?.source;
  const modeLayerStart = entries.findIndex(({ source }) => source === modeSource);
  const dontAskHolds = entries.findLastIndex(({ key }) => key[0] === 'dontAsk') >= modeLayerStart;
  return kept.filter(({ key: [name, part = ''], source }) => {
    if (name === 'hooks') return !disableAllHooks;
    if (name === 'mcpServers') return !(source.endsWith('.mcp.json') && disabledMcpjsonServers.includes(part));
    return name !== 'dontAsk' || dontAskHolds;
  });
}
