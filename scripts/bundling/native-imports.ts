import type { Plugin } from 'rolldown';
import { parseSync, Visitor } from 'rolldown/utils';
import { assertFound } from './rewrite.ts';

let hasFoundAny = false;

/** Sends the `import()` calls that are left in a chunk through bin/import.js, which says why. */
export const nativeImports: Plugin = {
  name: 'native-imports',
  renderChunk(code, chunk) {
    if (!code.includes('import(')) return null;
    const starts: number[] = [];
    const visitor = new Visitor({ ImportExpression: (node) => void starts.push(node.start) });
    visitor.visit(parseSync(chunk.fileName, code).program);
    hasFoundAny ||= starts.length > 0;
    return starts
      .toSorted((a, b) => b - a)
      .reduce(
        (text, at) => `${text.slice(0, at)}require("../../bin/import.js")${text.slice(at + 'import'.length)}`,
        code,
      );
  },
  generateBundle: () => assertFound('native-imports', hasFoundAny ? [] : ['an import() of a file outside it']),
};
