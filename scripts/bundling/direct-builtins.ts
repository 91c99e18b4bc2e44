import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

/** A default import of a Node module makes each chunk copy all of that module's exports as it loads. This skips the copy. */
export const directBuiltins: Plugin = rewrite('direct-builtins', /^(?!.*node_modules).*\.ts$/, {
  'a default import of a Node module': (code) =>
    code.replaceAll(
      /^import (\w+) from '(node:[\w/]+)';$/gm,
      "const $1 = /* @__PURE__ */ process.getBuiltinModule('$2');",
    ),
});
