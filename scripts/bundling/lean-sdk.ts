import fs from 'node:fs';
import type { Plugin } from 'rolldown';
import { assertFound } from './rewrite.ts';

const COPIED = "the direct connection's import of the Anthropic SDK";
const SHARED = "the Anthropic SDK's core/error.mjs";
const missing = new Set([COPIED, SHARED]);

/**
 * Gives the direct connection a copy of the Anthropic SDK that is tree-shaken by itself. The cloud SDKs use all of
 * it, so a shared copy would make every start load 400 KB more. The error classes stay shared, for `instanceof`.
 */
export const leanSdk: Plugin = {
  name: 'lean-sdk',
  async resolveId(source, importer) {
    if (!importer?.endsWith('?lean') && !importer?.endsWith('/model/providers/anthropic.ts')) return null;
    const { id = '' } = (await this.resolve(source, importer.replace('?lean', ''))) ?? {};
    if (!id.includes('@anthropic-ai/sdk/')) return null;
    const isShared = id.endsWith('/core/error.mjs');
    missing.delete(isShared ? SHARED : COPIED);
    return isShared ? null : { id: `${id}?lean`, moduleSideEffects: false };
  },
  load: { filter: { id: /\?lean$/ }, handler: (id) => fs.readFileSync(id.replace('?lean', ''), 'utf8') },
  generateBundle: () => assertFound('lean-sdk', missing),
};
