import fs from 'node:fs';
import path from 'node:path';
import type { Plugin } from 'rolldown';

/** The bundle holds other people's code, so their licences go with it. */
export const licences: Plugin = {
  name: 'licences',
  generateBundle(_options, bundle) {
    const modules = Object.values(bundle).flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
    const folders = new Set(modules.flatMap((id) => /^\/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(id)?.[0] ?? []));
    const byText = Map.groupBy([...folders].sort(), licenceIn);
    const notices = Array.from(byText, ([text, users]) => {
      const names = users.map((folder) => folder.split('node_modules/').at(-1));
      return `=== ${names.join(', ')} ===\n\n${text}\n`;
    });
    this.emitFile({ type: 'asset', fileName: 'LICENCES.txt', source: notices.join('\n') });
  },
};

function licenceIn(folder: string): string {
  const files = fs.readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  const texts = files.map((name) => fs.readFileSync(path.join(folder, name), 'utf8').trim());
  return texts.join('\n\n') || 'See the licence that its package.json names.';
}
