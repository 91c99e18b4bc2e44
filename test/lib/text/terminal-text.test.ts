import xterm from '@xterm/headless';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { TerminalText } from '../../../src/lib/text/terminal-text.ts';

function render(text: string, chunkSize = Infinity) {
  let shown = '';
  const terminal = new TerminalText((part) => (shown += part));
  for (let at = 0; at < text.length; at += chunkSize) terminal.write(text.slice(at, at + chunkSize));
  terminal.end();
  return shown;
}

const tidy = (text: string) => text.replaceAll(/ +$/gm, '').trimEnd();

it('leaves what a real terminal would show, wherever the chunks end', async () => {
  const sequences = ['K', '1K', '2K', 'A', '2A', 'B', '3C', '2D', 'G', '4G', 'E', 'F', 'J', 'H', '3;2H', '31m', '?25l'];
  const piece = fc.constantFrom(
    'one',
    '50%',
    'a longer line',
    '\n',
    '\n',
    '\r',
    '\r\n',
    '\b',
    '\x1b]0;title\x07',
    '\x1b(B',
    ...sequences.map((sequence) => `\x1b[${sequence}`),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(piece, { size: 'medium', maxLength: 30 }),
      fc.integer({ min: 1, max: 40 }),
      async (pieces, size) => {
        const terminal = new xterm.Terminal({ cols: 500, rows: 50, convertEol: true, allowProposedApi: true });
        await new Promise((resolve) => terminal.write(pieces.join(''), resolve));
        const { active } = terminal.buffer;
        const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
        expect(tidy(render(pieces.join(''), size))).toBe(tidy(lines.join('\n')));
      },
    ),
    { seed: 1, numRuns: 200 },
  );
});

it('passes plain text on unchanged, however long its lines', () => {
  const text = `${'short\n'.repeat(20_000)}${'😀'.repeat(50_000)}\nend`;
  expect(render(text, 7001) === text).toBe(true);
});

it('keeps what a cleared screen held', () => {
  expect(render('error: first\n\x1b[H\x1b[2J\x1b[3Jsecond')).toBe('error: first\nsecond');
});
