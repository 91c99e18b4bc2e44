import { AnthropicFoundry } from '@anthropic-ai/foundry-sdk';
import type { HttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { variable } from '../../routes/endpoint.ts';
import { cloudConnection, cloudOptions } from './cloud.ts';
import type { Connection } from './connection.ts';

const ADVICE = 'Set ANTHROPIC_FOUNDRY_API_KEY, or ANTHROPIC_FOUNDRY_AUTH_TOKEN to a Microsoft Entra token.';

export function connectToFoundry({ env }: Workspace, http: HttpClient): Connection {
  const baseURL = variable(env, 'ANTHROPIC_FOUNDRY_BASE_URL') ?? null;
  const resource = baseURL === null ? variable(env, 'ANTHROPIC_FOUNDRY_RESOURCE') : null;
  if (resource === undefined) {
    throw new Error('Foundry needs an address. Set ANTHROPIC_FOUNDRY_RESOURCE or ANTHROPIC_FOUNDRY_BASE_URL.');
  }
  const token = variable(env, 'ANTHROPIC_FOUNDRY_AUTH_TOKEN');
  const apiKey = variable(env, 'ANTHROPIC_FOUNDRY_API_KEY');
  if (token === undefined && apiKey === undefined) throw new Error(`Foundry needs credentials. ${ADVICE}`);
  // Given no key at all, the SDK would take one from `process.env`.
  const credentials = token === undefined ? { apiKey } : { apiKey: '', azureADTokenProvider: async () => token };
  const client = new AnthropicFoundry({ ...cloudOptions(http), baseURL, resource, ...credentials });
  return cloudConnection(client, env, ADVICE);
}
