// Windows, prices and abilities of named providers' models: from the catalog, and else from the server.
import type { HttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { findKey, needsKey } from '../auth/provider-key.ts';
import type { Listing } from '../describe.ts';
import { isVendorsOwn, type NamedProvider } from '../../routes/named-provider.ts';
import { catalogListing, catalogListings } from './catalog.ts';

export { catalogListing } from './catalog.ts';

/** It rejects if it had to ask the server, and that gave no list. */
export async function findListing(
  provider: NamedProvider,
  name: string,
  workspace: Workspace,
  http: HttpClient,
): Promise<Listing> {
  const listed = await catalogListing(provider, name);
  if (listed !== undefined) return listed;
  const { ServerModels } = await import('./server.ts');
  return { ...(await new ServerModels(provider, workspace, http).find(name)), name };
}

/** A provider's models, if it can be used now: with a key where it needs one, and if it is a server that answers. */
export async function usableListings(
  provider: NamedProvider,
  workspace: Workspace,
  http: HttpClient,
): Promise<Listing[]> {
  const { builtIn, settings, problem } = provider;
  const hasKey = findKey(provider, workspace) !== undefined;
  if (problem !== undefined || (needsKey(provider) && !hasKey)) return [];
  const { ServerModels } = await import('./server.ts');
  const served = isVendorsOwn(provider)
    ? undefined
    : await new ServerModels(provider, workspace, http).list().catch(() => undefined);
  const listings = served ?? (hasKey ? await catalogListings(provider) : []);
  const unlisted = Object.keys(settings.models ?? {}).filter((name) => !listings.some((each) => each.name === name));
  const isUsual = ({ name }: Listing): number => Number(name === builtIn?.usualModel);
  const all = [...unlisted.map((name) => ({ name })), ...listings.toSorted((a, b) => isUsual(b) - isUsual(a))];
  return Promise.all(all.map(async (listing) => (await catalogListing(provider, listing.name)) ?? listing));
}
