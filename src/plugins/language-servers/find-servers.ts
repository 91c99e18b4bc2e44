import fs from 'node:fs';
import path from 'node:path';
import { rememberLast } from '../../lib/async/lazy.ts';
import { permits, textOrEmpty } from '../../lib/files/disk.ts';
import { foldersDownTo, isInside, realPath, resolvePath, statOf } from '../../lib/files/paths.ts';
import { isObject, parseObject } from '../../lib/json.ts';
import type { Host, Json, LanguageServerSettings } from '../../sdk/index.ts';
import { LANGUAGES, PROGRAM_DEFAULTS, type Language } from './languages.ts';

export const OFF_SWITCH = 'CLAW_DISABLE_LANGUAGE_SERVERS';

const VIRTUAL_ENVIRONMENTS = ['.venv', 'venv'];
const PROGRAM_FOLDERS = ['node_modules/.bin', ...VIRTUAL_ENVIRONMENTS.map((name) => `${name}/bin`)];

export type ConfiguredLanguage = Language & { entry: LanguageServerSettings };

/** All that it takes to start one server. */
export interface ServerSpec {
  language: Language;
  root: string;
  program: string;
  args: string[];
  env: Record<string, string>;
  initializationOptions: Json | undefined;
  settings: Json | undefined;
}

export function isSwitchedOff({ workspace }: Host): boolean {
  return !/^(0|false|)$/i.test(workspace.env[OFF_SWITCH] ?? '');
}

/** The settings' own languages, and then the built-in ones as the settings adjust them. */
export function languagesOf(host: Host): ConfiguredLanguage[] {
  return configuredLanguages(host.settings.get().languageServers);
}

const configuredLanguages = rememberLast((entries: Record<string, LanguageServerSettings> | undefined = {}) => {
  const added = Object.keys(entries)
    .filter((name) => !LANGUAGES.some((language) => language.name === name))
    .map((name): Language => {
      // An entry that is named after its program, as a Claude Code plugin's is, has that program's kind of project.
      const program = path.basename(entries[name]?.command ?? '');
      const { manifests = [], dependencies = [] } = LANGUAGES.find((it) => it.programs.includes(program)) ?? {};
      return { name, extensionToLanguage: {}, programs: [], manifests, dependencies };
    });
  return [...added, ...LANGUAGES].map((language) => {
    const entry = entries[language.name] ?? {};
    const extensions = Object.entries({ ...language.extensionToLanguage, ...entry.extensionToLanguage });
    return {
      ...language,
      entry,
      programs: entry.command === undefined ? language.programs : [entry.command],
      extensionToLanguage: Object.fromEntries(
        extensions.map(([extension, id]) => [extension.toLowerCase().replace(/^\*?\.?/, '.'), id]),
      ),
    };
  });
});

export function languageIdOf(file: string, { extensionToLanguage }: Language): string | undefined {
  const name = file.toLowerCase();
  return Object.entries(extensionToLanguage).find(([extension]) => name.endsWith(extension))?.[1];
}

/** The installed servers that could take a real path, the best first. */
export function serversFor(file: string, host: Host): ServerSpec[] {
  if (isSwitchedOff(host) || !isInside(file, host.workspace.root)) return [];
  return languagesOf(host)
    .filter((language) => !language.entry.disabled && languageIdOf(file, language) !== undefined)
    .flatMap((language) => installedServers(language, path.dirname(file), host));
}

export function installedServers({ entry, ...language }: ConfiguredLanguage, folder: string, host: Host): ServerSpec[] {
  const { workspace } = host;
  const folders = foldersDownTo(folder).filter((other) => isInside(other, workspace.root));
  const root = folders.find((it) => language.manifests.some((name) => statOf(path.join(it, name)))) ?? workspace.root;
  return language.programs.flatMap((name) => {
    const program = findProgram(name, folders, host);
    if (program === undefined) return [];
    const defaults = PROGRAM_DEFAULTS[path.basename(name)] ?? {};
    return {
      language,
      root,
      program,
      args: entry.args ?? defaults.args ?? [],
      env: { ...(languageIdOf('.py', language) && activation(folders, host)), ...defaults.env, ...entry.env },
      initializationOptions: merged(defaults.initializationOptions, entry.initializationOptions),
      settings: merged(defaults.settings, entry.settings),
    };
  });
}

export function initializationOptionsOf(spec: ServerSpec, sources: string[]): Json | undefined {
  return merged(PROGRAM_DEFAULTS[path.basename(spec.program)]?.optionsFor?.(sources), spec.initializationOptions);
}

function findProgram(name: string, folders: string[], { workspace, shell }: Host): string | undefined {
  if (name.includes('/')) return [resolvePath(name, { ...workspace, cwd: workspace.root })].find(isProgram);
  // A package manager may put a script of its own in .bin, which would not lead to the package's version.
  const bins = name === 'tsc' ? ['node_modules/typescript/bin'] : PROGRAM_FOLDERS;
  const inProject = folders.flatMap((folder) => bins.map((bin) => path.join(folder, bin, name)));
  const found = inProject.find(isProgram) ?? shell.which(name);
  return found !== undefined && name === 'tsc' && !hasOwnServer(found) ? undefined : found;
}

function isProgram(file: string): boolean {
  return statOf(file)?.isFile() === true && permits(fs.constants.X_OK, file);
}

/** TypeScript's compiler is a language server from version 7 on. */
function hasOwnServer(tsc: string): boolean {
  const version = parseObject(textOrEmpty(path.join(realPath(tsc), '../../package.json')))?.version;
  return typeof version === 'string' && Number.parseInt(version) >= 7;
}

/** The variables that activate the nearest virtual environment, which is where servers look for packages. */
function activation(folders: string[], { workspace }: Host): Record<string, string> {
  const found = folders
    .toReversed()
    .flatMap((folder) => VIRTUAL_ENVIRONMENTS.map((name) => path.join(folder, name)))
    .find((folder) => statOf(path.join(folder, 'pyvenv.cfg')));
  return found === undefined ? {} : { VIRTUAL_ENV: found, PATH: `${found}/bin:${workspace.env.PATH ?? ''}` };
}

function merged(defaults: Json | undefined, given: Json | undefined): Json | undefined {
  if (!isObject(defaults) || !isObject(given)) return given ?? defaults;
  const names = Object.keys({ ...defaults, ...given });
  return Object.fromEntries(names.map((name) => [name, merged(defaults[name], given[name])]));
}
