import type { Plugin } from 'rolldown';

/** A default import of a Node module makes each chunk copy all of that module's exports as it loads. This skips the copy. */
export const directBuiltins: Plugin = {
  name: 'direct-builtins',
  transform: {
    filter: { id: { include: /\.ts$/, exclude: /node_modules/ } },
    handler: (code) =>
      code.replaceAll(
        /^import (\w+) from '(node:[\w/]+)';$/gm,
        "const $1 = /* @__PURE__ */ process.getBuiltinModule('$2');",
      ),
  },
};
