import type { Plugin } from 'rolldown';
import { rewrite } from './rewrite.ts';

const lazily = (method: string, make: string): string =>
  `((made) => ({ ${method}: (text) => (made ??= ${make}).${method}(text) }))()`;

const EMOJI_SEQUENCES = lazily('test', String.raw`new RegExp('^\\p{RGI_Emoji}$', 'v')`);

/** A lone character needs no table of sequences. */
const EMOJI = String.raw`((sequences) => ({
  test: (text) => (/^.$/u.test(text) ? /\p{Emoji_Presentation}/u : sequences).test(text),
}))(${EMOJI_SEQUENCES})`;

/**
 * pi-tui builds Unicode's tables of word breaks and emoji sequences as it loads, which was a third of the time until
 * typing is accepted. This makes each wait for the first text that needs it.
 */
export const lazyUnicode: Plugin = rewrite('lazy-unicode', /pi-tui\/dist\/utils\.js$/, {
  "pi-tui's segmenters": (code) =>
    code.replaceAll(/new Intl\.Segmenter\([^)]*\)/g, (source) => lazily('segment', source)),
  "pi-tui's emoji pattern": (code) => code.replaceAll(String.raw`/^\p{RGI_Emoji}$/v`, () => EMOJI),
});
