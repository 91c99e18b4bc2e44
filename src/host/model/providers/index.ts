import type { HttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { Endpoint } from '../endpoint.ts';
import { connectDirectly } from './anthropic.ts';
import type { Connection } from './connection.ts';

/** Keeps the connection to the endpoint in use. A cloud's SDK is imported only when that cloud is chosen. */
export function createConnector(workspace: Workspace, http: HttpClient): (endpoint: Endpoint) => Promise<Connection> {
  let current: { endpoint: Endpoint; connection: Connection } | undefined;

  async function open(endpoint: Endpoint): Promise<Connection> {
    switch (endpoint.provider) {
      case 'bedrock':
        return (await import('./bedrock.ts')).connectToBedrock(workspace, http);
      case 'vertex':
        return (await import('./vertex.ts')).connectToVertex(workspace, http);
      case 'foundry':
        return (await import('./foundry.ts')).connectToFoundry(workspace, http);
      default:
        return connectDirectly(endpoint, workspace, http);
    }
  }

  return async (endpoint) => {
    if (current?.endpoint.provider !== endpoint.provider || current.endpoint.baseUrl !== endpoint.baseUrl) {
      current = { endpoint, connection: await open(endpoint) };
    }
    return current.connection;
  };
}
