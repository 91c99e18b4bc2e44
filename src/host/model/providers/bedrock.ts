import path from 'node:path';
import { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import type { HttpClient } from '../../../lib/http/client.ts';
import type { ModelInfo, Workspace } from '../../../sdk/index.ts';
import { factsOf } from '../catalog.ts';
import { awsRegion, isSwitchedOn, variable } from '../../routes/endpoint.ts';
import { cloudConnection, cloudOptions } from './cloud.ts';
import type { Connection } from './connection.ts';

type CredentialProvider = Awaited<ReturnType<NonNullable<AnthropicBedrock['providerChainResolver']>>>;

const ADVICE = 'Check AWS_REGION, and AWS_BEARER_TOKEN_BEDROCK, your AWS keys or AWS_PROFILE ("aws sso login").';

export function connectToBedrock(workspace: Workspace, http: HttpClient): Connection {
  const { env } = workspace;
  const region = awsRegion(env);
  let provider: Promise<CredentialProvider> | undefined;
  const client = new AnthropicBedrock({
    ...cloudOptions(http),
    awsRegion: region,
    baseURL: variable(env, 'ANTHROPIC_BEDROCK_BASE_URL') ?? `https://bedrock-runtime.${region}.amazonaws.com`,
    apiKey: variable(env, 'AWS_BEARER_TOKEN_BEDROCK') ?? null,
    skipAuth: isSwitchedOn(env, 'CLAUDE_CODE_SKIP_BEDROCK_AUTH'),
    providerChainResolver: () => (provider ??= credentialProvider(workspace)),
  });
  return cloudConnection(client, env, ADVICE, versionHeader);
}

/** Bedrock serves the SDK's version of the API only for Claude 4.7 and later, and an ARN may stand for any model. */
function versionHeader({ id }: ModelInfo): Record<string, string> {
  return (factsOf(id)?.generation ?? 0) >= 4.7 ? {} : { 'anthropic-version': 'bedrock-2023-05-31' };
}

/** The session's own keys, or else AWS's usual chain over the session's profile and files. */
async function credentialProvider({ env, home }: Workspace): Promise<CredentialProvider> {
  const accessKeyId = variable(env, 'AWS_ACCESS_KEY_ID');
  const secretAccessKey = variable(env, 'AWS_SECRET_ACCESS_KEY');
  if (accessKeyId !== undefined && secretAccessKey !== undefined) {
    return async () => ({ accessKeyId, secretAccessKey, sessionToken: variable(env, 'AWS_SESSION_TOKEN') });
  }
  const { fromIni, fromNodeProviderChain } = await import('@aws-sdk/credential-providers');
  const profile = variable(env, 'AWS_PROFILE');
  // A profile that is named and fails must not give way to the machine's own role.
  return (profile === undefined ? fromNodeProviderChain : fromIni)({
    profile,
    ignoreCache: true,
    filepath: variable(env, 'AWS_SHARED_CREDENTIALS_FILE') ?? path.join(home, '.aws/credentials'),
    configFilepath: variable(env, 'AWS_CONFIG_FILE') ?? path.join(home, '.aws/config'),
    clientConfig: { region: awsRegion(env) },
  });
}
