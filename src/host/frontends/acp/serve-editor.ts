import path from 'node:path';
import type { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { statOf } from '../../../lib/files/paths.ts';
import type { SettingsInput } from '../../../sdk/index.ts';
import type { SessionOptions } from '../../session/contract.ts';
import { listConversations } from '../../session/project.ts';
import { SharedSession, type ClientView } from '../remote/shared-session.ts';
import { acpStream } from '../remote/stream.ts';
import { agentApp, type OpenRequest, type SessionSource } from './agent.ts';

const SESSIONS_LISTED = 200;

/** Serves one editor until it hangs up or `stop` aborts, and then closes its sessions. */
export async function serveEditor(
  defaults: SessionOptions,
  { stdin, stdout }: { stdin: Readable; stdout: Writable },
  stop: AbortSignal,
): Promise<void> {
  const opening = new Set<Promise<unknown>>();
  const open = new Set<SharedSession>();
  const source: SessionSource = {
    async open(request) {
      const session = SharedSession.open(optionsFor(request, defaults));
      const noted = session.then((shared) => open.add(shared));
      opening.add(noted);
      await noted.finally(() => opening.delete(noted));
      return session;
    },
    async list(cwd = defaults.cwd ?? process.cwd()) {
      const found = listConversations({ ...defaults, cwd }, SESSIONS_LISTED);
      return found.map(({ id, title, updatedAt }) => ({
        sessionId: id,
        cwd,
        title,
        updatedAt: new Date(updatedAt).toISOString(),
      }));
    },
    async close(shared) {
      if (open.delete(shared)) await shared.close();
    },
  };
  const connection = agentApp(source, new Map<string, ClientView>()).connect(acpStream(stdin, stdout));
  stop.addEventListener('abort', () => connection.close());
  await connection.closed;
  await Promise.allSettled(opening);
  await Promise.all([...open].map(source.close));
}

function optionsFor(request: OpenRequest, defaults: SessionOptions): SessionOptions {
  const { cwd, sessionId, additionalDirectories = [], mcpServers = [] } = request;
  if (!path.isAbsolute(cwd) || !statOf(cwd)?.isDirectory()) {
    throw acp.RequestError.invalidParams(undefined, `cwd must be the absolute path of a folder, and "${cwd}" is not.`);
  }
  const { permissions, mcpServers: ownServers } = defaults.settings ?? {};
  const settings: SettingsInput = {
    ...defaults.settings,
    permissions: {
      ...permissions,
      additionalDirectories: [...(permissions?.additionalDirectories ?? []), ...additionalDirectories],
    },
    mcpServers: { ...ownServers, ...Object.fromEntries(mcpServers.map((server) => [server.name, entryOf(server)])) },
  };
  return { ...defaults, cwd, settings, resume: sessionId, interactive: true };
}

function entryOf(server: acp.McpServer): NonNullable<SettingsInput['mcpServers']>[string] {
  const record = (pairs: acp.EnvVariable[]): Record<string, string> =>
    Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  return 'url' in server
    ? { type: server.type, url: server.url, headers: record(server.headers) }
    : { command: server.command, args: server.args, env: record(server.env) };
}
