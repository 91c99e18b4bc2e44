import fs from 'node:fs';
import path from 'node:path';
import { AnthropicVertex } from '@anthropic-ai/vertex-sdk';
import { GoogleAuth, OAuth2Client, PassThroughClient, type AuthClient } from 'google-auth-library';
import { messageOf } from '../../../lib/errors.ts';
import type { HttpClient } from '../../../lib/http/client.ts';
import type { Workspace } from '../../../sdk/index.ts';
import { isSwitchedOn, variable } from '../../routes/endpoint.ts';
import { cloudConnection, cloudOptions } from './cloud.ts';
import type { Connection } from './connection.ts';

const ADVICE = 'Run "gcloud auth application-default login", or check GOOGLE_APPLICATION_CREDENTIALS.';

export async function connectToVertex(workspace: Workspace, http: HttpClient): Promise<Connection> {
  const { env } = workspace;
  const projectId = variable(env, 'ANTHROPIC_VERTEX_PROJECT_ID') ?? variable(env, 'GOOGLE_CLOUD_PROJECT');
  if (projectId === undefined) throw new Error('Vertex needs a project. Set ANTHROPIC_VERTEX_PROJECT_ID.');
  const authClient = await googleClient(workspace, projectId).catch((error: unknown) => {
    throw new Error(`Google's credentials could not be loaded: ${messageOf(error)} ${ADVICE}`, { cause: error });
  });
  const client = new AnthropicVertex({
    ...cloudOptions(http),
    baseURL: variable(env, 'ANTHROPIC_VERTEX_BASE_URL') ?? null,
    region: variable(env, 'CLOUD_ML_REGION') ?? 'global',
    projectId,
    authClient,
  });
  return cloudConnection(client, env, ADVICE);
}

async function googleClient({ env, home }: Workspace, projectId: string): Promise<AuthClient> {
  if (isSwitchedOn(env, 'CLAUDE_CODE_SKIP_VERTEX_AUTH')) return new PassThroughClient();
  const token = variable(env, 'CLOUDSDK_AUTH_ACCESS_TOKEN');
  if (token !== undefined) return new OAuth2Client({ credentials: { access_token: token } });
  const gcloudDir = variable(env, 'CLOUDSDK_CONFIG') ?? path.join(home, '.config/gcloud');
  const gcloudLogin = path.join(gcloudDir, 'application_default_credentials.json');
  const keyFile =
    variable(env, 'GOOGLE_APPLICATION_CREDENTIALS') ?? (fs.existsSync(gcloudLogin) ? gcloudLogin : undefined);
  return new GoogleAuth({ scopes: 'https://www.googleapis.com/auth/cloud-platform', projectId, keyFile }).getClient();
}
