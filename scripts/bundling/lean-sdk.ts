import fs from 'node:fs';
import type { Plugin } from 'rolldown';

/**
 * Gives the direct connection a copy of the Anthropic SDK that is tree-shaken by itself. The cloud SDKs use all of
 * it, so a shared copy would make every start load 400 KB more. The error classes stay shared, for `instanceof`.
 */
export const leanSdk: Plugin = {
  name: 'lean-sdk',
  async resolveId(source, importer) {
    if (!importer?.endsWith('?lean') && !importer?.endsWith('/model/providers/anthropic.ts')) return null;
    const { id = '' } = (await this.resolve(source, importer.replace('?lean', ''))) ?? {};
    const isCopied = /@anthropic-ai\/sdk\/(?!core\/error\.mjs)/.test(id);
    return isCopied ? { id: `${id}?lean`, moduleSideEffects: false } : null;
  },
  load: { filter: { id: /\?lean$/ }, handler: (id) => fs.readFileSync(id.replace('?lean', ''), 'utf8') },
};
