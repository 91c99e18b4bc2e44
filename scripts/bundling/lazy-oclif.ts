import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

const REQUIRE = /^const (\w+_\d+) = ((?:__import\w+\()?require\("[^"]+"\)\)?);$/gm;

/**
 * oclif's modules require one another as they load, and with them templates, globs and spinners that only help
 * needs. Its compiled code reaches each module as `name_1.member`, so each `require` can wait for the first such use.
 */
export const lazyOclif: Plugin = rewrite('lazy-oclif', /@oclif\/core\/lib\/.*\.js$/, {
  "oclif's top-level requires": (code) =>
    [...code.matchAll(REQUIRE)].reduce(
      (text, [line, name, load]) =>
        text
          .replaceAll(new RegExp(String.raw`\b${name}\.`, 'g'), `(${name}()).`)
          .replace(line, `let ${name}_loaded; const ${name} = () => (${name}_loaded ??= ${load});`),
      code,
    ),
});
