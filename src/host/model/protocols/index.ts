import type { HttpClient } from '../../../lib/http/client.ts';
import type { ModelApiName, Workspace } from '../../../sdk/index.ts';
import type { Endpoint } from '../../routes/endpoint.ts';
import type { NamedProvider } from '../../routes/named-provider.ts';
import { connectToNamed } from '../providers/anthropic.ts';
import { connect } from '../providers/index.ts';
import { messagesProtocol } from './messages/index.ts';
import type { Protocol } from './protocol.ts';

export async function openEndpoint(endpoint: Endpoint, workspace: Workspace, http: HttpClient): Promise<Protocol> {
  return messagesProtocol(await connect(endpoint, workspace, http));
}

/** The other vendors' library is imported only when one of their protocols is chosen. */
export async function openProvider(
  provider: NamedProvider,
  api: ModelApiName,
  workspace: Workspace,
  http: HttpClient,
): Promise<Protocol> {
  if (provider.problem !== undefined) throw new Error(provider.problem);
  if (api === 'anthropic') return messagesProtocol(connectToNamed(provider, workspace, http));
  return (await import('./vendors/index.ts')).vendorProtocol(provider, workspace, http);
}
