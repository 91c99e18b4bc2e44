import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Client } from '@modelcontextprotocol/client';
import type { Host } from '../../../sdk/index.ts';
import { resolvePath, statOf } from '../../../sdk/paths.ts';
import type { McpServerSettings } from '../../../sdk/settings/mcp.ts';

/**
 * Tells a local server which folders the session works in, unless its arguments name some. server-filesystem takes
 * roots in place of those, so one that was given `./docs` would reach the whole project.
 */
export function offerRoots(client: Client, { workspace, settings }: Host, server: McpServerSettings): void {
  const from = { cwd: path.resolve(workspace.root, server.cwd ?? ''), home: workspace.home };
  const namesFolder = (word: string): boolean => word !== '' && statOf(resolvePath(word, from))?.isDirectory() === true;
  if (server.command === undefined || server.args?.some(namesFolder)) return;
  client.registerCapabilities({ roots: {} });
  client.setRequestHandler('roots/list', () => {
    const folders = [workspace.root, ...(settings.get().permissions?.additionalDirectories ?? [])];
    return { roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href, name: path.basename(folder) })) };
  });
}
