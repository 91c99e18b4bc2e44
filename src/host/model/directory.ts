import type { ModelInfo, Price, Settings, SettingsApi, Workspace } from '../../sdk/index.ts';
import { withholdVariables } from '../processes/environment.ts';
import { factsOf } from './catalog.ts';
import { describeModel, describeNamed, knownModels, type Listing } from './describe.ts';
import type { HttpClients } from './http-clients.ts';
import {
  allProviders,
  findProvider,
  isSelectable,
  isSetUp,
  routeOf,
  type NamedProvider,
} from '../routes/named-provider.ts';
import { missingCredentials } from './auth/status.ts';

/** How long a look-up holds. A local server may be started again with another window, and is quick to ask. */
const LOCAL_LOOK_UP_MS = 1000;
const FAILED_LOOK_UP_MS = 60_000;

interface LookUp {
  done: Promise<void>;
  expiresAt: number;
}

/** What a session knows of models: from the settings, from listings, and from what servers have refused. */
export class ModelDirectory {
  readonly #workspace: Workspace;
  readonly #settings: Pick<SettingsApi, 'get'>;
  readonly #http: () => Promise<HttpClients>;
  /** These three are by a model's full name. */
  readonly #listings = new Map<string, Listing>();
  readonly #lookUps = new Map<string, LookUp>();
  readonly #windows = new Map<string, number>();
  /** The providers that have refused Claude's optional features. */
  readonly #plainProviders = new Set<string>();
  /** Each step asks several times. */
  #described: { settings: Settings; models: Map<string, ModelInfo> } | undefined;

  constructor(workspace: Workspace, settings: Pick<SettingsApi, 'get'>, http: () => Promise<HttpClients>) {
    this.#workspace = workspace;
    this.#settings = settings;
    this.#http = http;
  }

  describe(model: string): ModelInfo {
    const settings = this.#settings.get();
    if (this.#described?.settings !== settings) this.#described = { settings, models: new Map() };
    const info = this.#described.models.get(model) ?? this.#describeAfresh(model, settings);
    this.#described.models.set(model, info);
    return info;
  }

  delegate(wanted: string, from: string): string {
    const [workspace, settings] = [this.#workspace, this.#settings.get()];
    const { provider } = routeOf(from, workspace, settings);
    const namesProvider = routeOf(wanted, workspace, settings).model !== wanted.trim();
    if (provider === undefined || namesProvider) return wanted;
    const target = this.describe(wanted);
    return target.provider === 'anthropic' && factsOf(target.id) === undefined ? `${provider.name}/${wanted}` : from;
  }

  withholdKey(model: string): void {
    const settings = this.#settings.get();
    const { provider } = routeOf(model, this.#workspace, settings);
    const named = Object.values(settings.providers ?? {}).flatMap(({ apiKeyEnv }) => apiKeyEnv ?? []);
    withholdVariables(this.#workspace.env, [...new Set([...named, ...(provider?.keyVariables ?? [])])]);
  }

  async prepare(model: string): Promise<void> {
    const { provider, model: name } = routeOf(model, this.#workspace, this.#settings.get());
    if (provider === undefined) return;
    this.withholdKey(model);
    const id = `${provider.name}/${name}`;
    if (Date.now() >= (this.#lookUps.get(id)?.expiresAt ?? 0)) this.#lookUps.set(id, this.#lookUp(provider, name, id));
    await this.#lookUps.get(id)?.done;
  }

  async priceOf(model: string): Promise<Price | undefined> {
    const settings = this.#settings.get();
    const { provider, model: name } = routeOf(model, this.#workspace, settings);
    const known = this.describe(model).price;
    if (known !== undefined || provider === undefined) return known;
    return (await (await import('./listings/index.ts')).catalogListing(provider, name))?.price;
  }

  async available(scope?: 'configured'): Promise<ModelInfo[]> {
    const [workspace, settings] = [this.#workspace, this.#settings.get()];
    const [{ usableListings }, http] = await Promise.all([import('./listings/index.ts'), this.#http()]);
    const providers = allProviders(workspace.env, settings).filter((each) =>
      (scope === 'configured' && each.builtIn?.isLocal ? isSetUp : isSelectable)(each, workspace, settings),
    );
    const lists = providers.map(async (provider) => {
      // One damaged key must not hide the other providers.
      const listings = await usableListings(provider, workspace, http.for(provider)).catch(() => []);
      return listings.map((listing) => {
        return describeNamed(provider, this.#listings.get(`${provider.name}/${listing.name}`) ?? listing, settings);
      });
    });
    const claude = missingCredentials('opus', workspace, settings) ? [] : knownModels(workspace.env, settings);
    return [...claude, ...(await Promise.all(lists)).flat()];
  }

  async storeKey(name: string, key: string): Promise<string> {
    const [workspace, settings] = [this.#workspace, this.#settings.get()];
    const provider = findProvider(name, workspace.env, settings);
    if (provider === undefined && name !== 'anthropic') throw new Error(`There is no provider named ${name}.`);
    const { storeApiKey, storedLoginReport } = await import('./auth/sign-in.ts');
    await storeApiKey(workspace, provider, key);
    // A name may now lead to this provider, and its server may now answer.
    this.#lookUps.clear();
    this.#described = undefined;
    return storedLoginReport(workspace, settings, provider);
  }

  /** The server has shown the window to be no larger than this. */
  learnWindow({ id, contextWindow }: ModelInfo, size: number): void {
    this.#windows.set(id, Math.min(size, contextWindow));
    this.#described = undefined;
  }

  learnPlainProvider(provider: string): void {
    this.#plainProviders.add(provider);
    this.#described = undefined;
  }

  #lookUp(provider: NamedProvider, name: string, id: string): LookUp {
    const find = async (): Promise<void> => {
      const [{ findListing }, http] = await Promise.all([import('./listings/index.ts'), this.#http()]);
      // If the server is down, the request will say so.
      const listing = await findListing(provider, name, this.#workspace, http.for(provider)).catch(() => undefined);
      if (provider.builtIn?.isLocal) lookUp.expiresAt = Date.now() + LOCAL_LOOK_UP_MS;
      else if (listing === undefined) lookUp.expiresAt = Date.now() + FAILED_LOOK_UP_MS;
      if (listing === undefined) return;
      if (listing.contextWindow !== this.#listings.get(id)?.contextWindow) this.#windows.delete(id);
      this.#listings.set(id, listing);
      this.#described = undefined;
    };
    const lookUp: LookUp = { done: find(), expiresAt: Infinity };
    return lookUp;
  }

  #describeAfresh(model: string, given: Settings): ModelInfo {
    const { provider, model: name } = routeOf(model, this.#workspace, given);
    const describe = (settings: Settings): ModelInfo =>
      provider === undefined
        ? describeModel(name, this.#workspace.env, settings)
        : describeNamed(provider, this.#listings.get(`${provider.name}/${name}`) ?? { name }, settings);
    let info = describe(given);
    if (this.#plainProviders.has(info.provider))
      info = describe({ ...given, deferTools: false, effortMessages: false });
    const contextWindow = this.#windows.get(info.id);
    if (contextWindow === undefined) return info;
    const maxOutputTokens = given.maxOutputTokens ?? Math.min(info.maxOutputTokens, Math.floor(contextWindow / 3));
    return { ...info, contextWindow, maxOutputTokens, isWindowAssumed: false };
  }
}
