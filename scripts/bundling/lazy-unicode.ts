import type { Plugin } from 'rolldown';

const lazily = (method: string, make: string): string =>
  `((made) => ({ ${method}: (text) => (made ??= ${make}).${method}(text) }))()`;

const EMOJI_SEQUENCES = lazily('test', String.raw`new RegExp('^\\p{RGI_Emoji}$', 'v')`);

const REPLACEMENTS: [pattern: RegExp, replace: (source: string) => string][] = [
  [/new Intl\.Segmenter\([^)]*\)/g, (source) => lazily('segment', source)],
  // A lone character needs no table of sequences.
  [
    /\/\^\\p\{RGI_Emoji\}\$\/v/g,
    () => String.raw`((sequences) => ({
      test: (text) => (/^.$/u.test(text) ? /\p{Emoji_Presentation}/u : sequences).test(text),
    }))(${EMOJI_SEQUENCES})`,
  ],
];

/**
 * pi-tui builds Unicode's tables of word breaks and emoji sequences as it loads, which was a third of the time until
 * typing is accepted. This makes each wait for the first text that needs it.
 */
export const lazyUnicode: Plugin = {
  name: 'lazy-unicode',
  transform: {
    filter: { id: /pi-tui\/dist\/utils\.js$/ },
    handler: (code) =>
      REPLACEMENTS.reduce((text, [pattern, replace]) => {
        if (text.search(pattern) === -1) throw new Error(`pi-tui no longer has ${pattern}. Update lazy-unicode.ts.`);
        return text.replaceAll(pattern, replace);
      }, code),
  },
};
