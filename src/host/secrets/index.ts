import path from 'node:path';
import { lazy } from '../../lib/async/lazy.ts';
import { isEnvFile, isTemplate } from '../../lib/text/secret-names.ts';
import type { MaskedFile, McpServerSettings, SecretsApi, Settings, Workspace } from '../../sdk/index.ts';
import { secretsInConfigFile } from './config-fields.ts';
import { ConfigFiles, isConfigFile } from './config-files.ts';
import { EnvFiles, secretsInEnvFile } from './env-files.ts';
import { findFormats } from './formats.ts';
import { KnownValues } from './known-values.ts';
import { maskFile } from './masked-file.ts';
import { createMasker, MASK } from './masks.ts';
import { merged, overlapFinder, replaceSpans, spansOf, type Span } from './spans.ts';
import { findUnfinished } from './unfinished.ts';
import type { Secret, Variable } from './values.ts';
import { secretsInEnvironment } from './variables.ts';

export interface SecretsOptions {
  workspace: Workspace;
  settings: { get(): Pick<Settings, 'unmask' | 'mcpServers'> };
  /** The folder that the shell is in. */
  shellCwd?: () => string;
}

/** The one place that decides what is secret. It reads nothing until there is a text to mask. */
export class Secrets implements SecretsApi {
  readonly maskOf: (value: string, name: string) => string;
  readonly #options: SecretsOptions;
  readonly #files: EnvFiles;
  readonly #configFiles: ConfigFiles;
  /** A value stays here once it has left its file, since a diff or a log may still show it. */
  readonly #known = lazy(() => new KnownValues().add(this.#configured().flatMap(secretsInEnvironment)));
  #isSearchDue = true;

  constructor(options: SecretsOptions) {
    this.#options = options;
    this.#files = new EnvFiles(options.workspace);
    this.#configFiles = new ConfigFiles(options.workspace);
    this.maskOf = createMasker(options.workspace.stateDir);
  }

  /** A command or the person may have made a .env file anywhere, so the next `refresh` searches the project. */
  expectChanges(): void {
    this.#isSearchDue = true;
  }

  /** Learns the secrets of the project's .env files, and of the .env and config files that `mentions` names. */
  refresh(mentions: string): void {
    if (this.#isSearchDue) {
      this.#files.search();
      this.#files.lookIn(this.#shellCwd());
    }
    this.#isSearchDue = false;
    this.#readFiles(mentions);
    const { cwd, root } = this.#options.workspace;
    this.#known().add(this.#configFiles.takeSecrets(mentions, [cwd, this.#shellCwd(), root]));
  }

  /** The secrets in a text, in order, going by the last refresh. */
  find(text: string, known: KnownValues = this.#known()): Span[] {
    return this.#toMask(text, [...known.find(text), ...findFormats(text)], known);
  }

  /** Leaves out what is a mask already, and what the `unmask` setting shows. */
  #toMask(text: string, spans: Span[], known: KnownValues): Span[] {
    if (spans.length === 0) return spans;
    const names = this.#options.settings.get().unmask ?? [];
    const values = names.length === 0 ? [] : known.all().filter(({ name }) => names.includes(name));
    const maskAt = overlapFinder(spansOf(MASK, text, ''));
    const isShown = ({ name, start, end }: Span): boolean =>
      names.includes(name) || values.some(({ value }) => value.includes(text.slice(start, end)));
    return merged(spans.toSorted((a, b) => a.start - b.start).filter((span) => !maskAt(span) && !isShown(span)));
  }

  /** Goes by the last refresh. A secret that is in `typed`, the person's own words, stays. */
  maskKnown(text: string, typed = ''): string {
    return replaceSpans(text, this.find(text), (value, { name }) =>
      typed.includes(value) ? value : this.maskOf(value, name),
    );
  }

  readonly mask = (text: string, typed?: string): string => {
    this.refresh(text);
    return this.maskKnown(text, typed);
  };

  maskUnfinished(line: string): string {
    this.refresh(line);
    const known = this.#known();
    const spans = this.#toMask(line, [...this.find(line), ...findUnfinished(line, known.all())], known);
    return replaceSpans(line, spans, (value, { name }) => this.maskOf(value, name));
  }

  /** As `mask`, but it looks at the top of the project only, so that the first request waits for no search. */
  maskSystemPrompt(text: string): string {
    const { root, cwd } = this.#options.workspace;
    for (const folder of new Set([root, cwd])) this.#files.lookIn(folder);
    this.#readFiles(text);
    return this.maskKnown(text);
  }

  maskFile(file: string, text: string): MaskedFile {
    const name = path.basename(file);
    const isEnv = isEnvFile(name) && !isTemplate(name);
    const isConfig = isConfigFile(path.relative(this.#options.workspace.root, file));
    const secretsIn = isEnv ? secretsInEnvFile : isConfig ? secretsInConfigFile : undefined;
    if (isEnv) this.#files.lookIn(path.dirname(file));
    this.refresh(isEnv ? '' : file);
    return maskFile(text, {
      maskOf: this.maskOf,
      find: (any) => this.find(any),
      findAfterChange: (changed) =>
        this.find(changed, secretsIn && this.#knownAfter(secretsIn(text), secretsIn(changed))),
    });
  }

  /** What a later session would know, once a file's secrets have changed. */
  #knownAfter(before: Secret[], after: Secret[]): KnownValues {
    const old = new Set(before.map(({ value }) => value));
    const others = this.#known()
      .all()
      .filter(({ value }) => !old.has(value));
    return new KnownValues().add(others).add(after);
  }

  #readFiles(mentions: string): void {
    this.#files.lookAtMentions(mentions, [this.#options.workspace.cwd, this.#shellCwd()]);
    this.#known().add(this.#files.takeSecrets());
  }

  #shellCwd(): string {
    return this.#options.shellCwd?.() ?? this.#options.workspace.cwd;
  }

  #configured(): Variable[] {
    const { workspace, settings } = this.#options;
    const servers = Object.values(settings.get().mcpServers ?? {});
    return [workspace.env, ...servers.flatMap(variablesOf)]
      .flatMap((variables) => Object.entries(variables))
      .map(([name, value = '']) => ({ name, value: value.replace(/^(Bearer|Basic) /, '') }));
  }
}

/** The parts of a server's entry that may hold a secret, which their names tell. */
function variablesOf({ env = {}, headers = {}, oauth = {} }: McpServerSettings): Record<string, string | undefined>[] {
  const { clientSecret, privateKey, identityProvider = {} } = oauth;
  return [env, headers, { clientSecret, privateKey }, identityProvider];
}
