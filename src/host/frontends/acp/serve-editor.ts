import type { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { listAllLogs } from '../../history/listing.ts';
import type { SessionOptions } from '../../session/contract.ts';
import { listConversations, workspaceOf } from '../../session/project.ts';
import type { ClientView, SharedSession } from '../remote/shared-session.ts';
import { acpStream } from '../remote/stream.ts';
import { agentApp, type SessionSource } from './agent.ts';
import { openSession } from './open-session.ts';

const PAGE_SIZE = 200;

/** Serves one editor until it hangs up or `stop` aborts, and then closes its sessions. */
export async function serveEditor(
  defaults: SessionOptions,
  missingLogin: SessionSource['missingLogin'],
  { stdin, stdout }: { stdin: Readable; stdout: Writable },
  stop: AbortSignal,
): Promise<void> {
  const opening = new Set<Promise<unknown>>();
  const open = new Set<SharedSession>();
  const source: SessionSource = {
    missingLogin,
    async open(request, replays) {
      const session = openSession(request, replays, defaults);
      const noted = session.then((shared) => open.add(shared));
      opening.add(noted);
      await noted.finally(() => opening.delete(noted));
      return session;
    },
    list: async (request) => listSessions(request, defaults),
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

/** A page of a project's conversations, or with no `cwd` of every project's. The cursor is the number of those before it. */
function listSessions(request: acp.ListSessionsRequest, defaults: SessionOptions): acp.ListSessionsResponse {
  const { cwd: wanted } = request;
  const cursor = request.cursor ?? '0';
  if (!/^\d{1,9}$/.test(cursor)) {
    throw acp.RequestError.invalidParams(undefined, `"${cursor}" is not the nextCursor of a list. Start without one.`);
  }
  const end = Number(cursor) + PAGE_SIZE;
  const found = wanted
    ? listConversations({ ...defaults, cwd: wanted }, end + 1).map((summary) => ({ ...summary, cwd: wanted }))
    : listAllLogs(workspaceOf(defaults), end + 1);
  const sessions = found
    .slice(Number(cursor), end)
    .flatMap(({ id, cwd, title, updatedAt }) =>
      cwd === undefined ? [] : { sessionId: id, cwd, title, updatedAt: new Date(updatedAt).toISOString() },
    );
  return { sessions, ...(found.length > end && { nextCursor: String(end) }) };
}
