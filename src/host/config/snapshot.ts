import type { JsonObject, PermissionMode, Settings } from '../../sdk/index.ts';
import { realPath, resolvePath, statOf } from '../../sdk/paths.ts';
import type { ConfigOptions } from './contract.ts';
import { namesCode, toEntries, toSettings, winners, type Entry } from './entries.ts';
import { dataLayer, mcpConfigFile, mcpConfigLayer, readLayer, variableLayers, type Layer } from './layers.ts';
import { findConfigFiles } from './places.ts';
import type { Project } from './project.ts';
import { resolveEntry } from './resolve.ts';

/** The config as it was read at one moment. */
export interface Snapshot {
  settings: Settings;
  /** What is in force, as it was written. */
  entries: Entry[];
  warnings: string[];
  unknownKeys: string[];
  namedFiles: string[];
}

export const UNTRUSTED_SOURCE = 'untrusted project';

/** Reads and merges every layer. `project` is asked for only if the project has a config file. */
export async function takeSnapshot(options: ConfigOptions, project: () => Promise<Project>): Promise<Snapshot> {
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
  const mode = (): PermissionMode => entries.findLast(isMode)?.value as PermissionMode;

  const files = findConfigFiles(options.workspace);
  for (const file of files) {
    add(file.inProject ? await (await project()).read(file, mode()) : await dataLayer(file, options.workspace));
  }
  if (files.some((file) => file.inProject) && (await project()).pending().some((part) => part.couldGuard)) {
    entries.push(...toEntries({ permissionMode: 'read-only' }, UNTRUSTED_SOURCE, cwd));
  }

  const workspace = { ...options.workspace, env: { ...options.workspace.env, ...toSettings(winners(entries)).env } };
  for (const layer of await variableLayers(workspace)) add(layer);
  if (options.strictMcpConfig) entries = entries.filter(({ key }) => key[0] !== 'mcpServers');
  for (const value of mcpConfigs) add(await mcpConfigLayer(value, workspace));
  add(await readLayer({ path: 'flag', folder: cwd }, workspace, () => overrides as JsonObject));

  entries = inForce(entries);
  const resolved = entries.flatMap((written) => {
    const { entry, unset } = resolveEntry(written, workspace);
    if (unset.length === 0) return [entry];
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
  // The project has already worked out what its own entries name.
  const projectFiles = new Set(files.filter((file) => file.inProject).map((file) => file.path));
  for (const entry of entries.filter((other) => namesCode(other) && !projectFiles.has(other.source))) {
    namedFiles.push(...(await (await import('./named-files.ts')).filesNamedBy(entry, workspace)));
  }
  return { settings: toSettings(resolved), entries, warnings, unknownKeys, namedFiles };
}

function isMode({ key }: Entry): boolean {
  return key[0] === 'permissionMode';
}

function inForce(entries: Entry[]): Entry[] {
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
