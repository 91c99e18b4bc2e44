import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import type { Client } from '@modelcontextprotocol/client';
import { resolvePath, statOf } from '../../../lib/files/paths.ts';
import type { Host, McpServerSettings } from '../../../sdk/index.ts';

/** A server does not say when it has taken its roots in, and until then it refuses every path. */
const ROOTS_SETTLE_MS = 200;

/**
 * Tells a local server which folders the session works in, unless its arguments name some. server-filesystem takes
 * roots in place of those, so one that was given `./docs` would reach the whole project.
 * It returns the wait for a server that has asked.
 */
export function offerRoots(
  client: Client,
  { workspace, settings }: Host,
  server: McpServerSettings,
): () => Promise<void> {
  const from = { cwd: path.resolve(workspace.root, server.cwd ?? ''), home: workspace.home };
  const namesFolder = (word: string): boolean => word !== '' && statOf(resolvePath(word, from))?.isDirectory() === true;
  if (server.command === undefined || server.args?.some(namesFolder)) return async () => {};
  let hasAsked = false;
  client.registerCapabilities({ roots: {} });
  client.setRequestHandler('roots/list', () => {
    hasAsked = true;
    const folders = [workspace.root, ...(settings.get().permissions?.additionalDirectories ?? [])];
    return { roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href, name: path.basename(folder) })) };
  });
  return async () => {
    if (!hasAsked) return;
    // Any answer shows that it has read what came before.
    await client.ping().catch(() => {});
    await sleep(ROOTS_SETTLE_MS);
  };
}
