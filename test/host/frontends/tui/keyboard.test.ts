import { expect, test } from 'vitest';
import { asPaste, Keyboard } from '../../../../src/host/frontends/tui/terminal/keyboard.ts';

test.each([
  ['a paste that comes a line at a time', ['ab\r', 'cd\r'], [asPaste('ab\rcd\r')]],
  ['a paste that comes a letter at a time', ['a', '\r', 'b', '\r'], ['a', asPaste('\rb\r')]],
  ['a paste with colours in it', ['a\rb\x1b[31mc\r'], [asPaste('a\rb\x1b[31mc\r')]],
  ['a marked paste that is cut in its mark', ['\x1b[20', '0~a\rb', '\rc\x1b[201~\r'], [asPaste('a\rb\rc'), '\r']],
  ['a paste with a line break that tmux spelled out', [asPaste('a\x1b[106;5ub')], [asPaste('a\nb')]],
  ['Alt-Left as Esc and an arrow', ['\x1b\x1b[D'], ['\x1b[1;3D']],
  ["kitty's Ctrl-H, I and M", ['\x1b[104;5u\x1b[105;5u\x1b[109;5u'], ['\x7f', '\t', '\r']],
  ["kitty's Ctrl-[, _ and Backspace", ['\x1b[91;5u\x1b[45:95;6u\x1b[127;5u'], ['\x1b', '\x1f', '\x17']],
  ['a line and its Enter', ['ab\r'], ['a', 'b', '\r']],
  ['a line, and then a marked paste', ['a\r', asPaste('b\rc')], ['a', '\r', asPaste('b\rc')]],
])('%s gives its keys', async (_name, chunks, expected) => {
  const keys: string[] = [];
  const keyboard = new Keyboard((key) => keys.push(key));
  for (const chunk of chunks) keyboard.read(chunk);
  await expect.poll(() => keys, { timeout: 20_000 }).toEqual(expected);
});
