import type { HttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import type { Endpoint } from '../../routes/endpoint.ts';
import { connectDirectly } from './anthropic.ts';
import type { Connection } from './connection.ts';

/** A cloud's SDK is imported only when that cloud is chosen. */
export async function connect(endpoint: Endpoint, workspace: Workspace, http: HttpClient): Promise<Connection> {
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
