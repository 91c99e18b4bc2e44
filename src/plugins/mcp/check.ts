import type { Host } from '../../sdk/index.ts';
import { serversOf } from './index.ts';

export interface ServerCheck {
  name: string;
  state: string;
  /** Why the server cannot be used, with the fix. */
  failure?: string;
  /** The tools and prompts that are left out. */
  warnings: string[];
}

/** Waits for each server, which its deadline bounds, and reports how it is. */
export async function checkServers(host: Host): Promise<ServerCheck[]> {
  const servers = (await serversOf(host)).all();
  await Promise.all(servers.map((server) => server.settled()));
  return servers.map((server) => ({
    name: server.name,
    state: server.status.state,
    failure: 'reason' in server.status ? server.explain() : undefined,
    warnings: server.problems,
  }));
}
