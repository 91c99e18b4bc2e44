import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Screen } from '../../../../src/host/frontends/tui/terminal/screen.ts';
import { CURSOR_MARKER } from '../../../../src/host/frontends/tui/toolkit.ts';
import { createEmulator } from '../../../support/virtual-terminal.ts';

const [COLUMNS, ROWS] = [20, 8];
const word = fc.string({ unit: fc.constantFrom('a', 'b', '한'), minLength: 1, maxLength: 10 });
const liveRow = fc.string({ unit: fc.constantFrom('x', 'y'), minLength: 1, maxLength: 30 });
const frame = fc.record({
  printed: fc.array(word, { maxLength: 10 }),
  live: fc.array(liveRow, { minLength: 1, maxLength: 12 }),
  caret: fc.nat(),
  isEcho: fc.boolean(),
});

test('whatever is drawn, the terminal holds each printed line once, and then the live rows', async () => {
  const property = fc.asyncProperty(fc.array(frame, { minLength: 1, maxLength: 8 }), async (frames) => {
    const { terminal, text } = createEmulator({ columns: COLUMNS, rows: ROWS });
    let output = '';
    let rows: string[] = [];
    const area = { progressRows: () => rows.slice(0, -1), inputRows: () => rows.slice(-1) };
    const screen = new Screen({ columns: COLUMNS, rows: ROWS, write: (data) => (output += data) }, area);
    for (const { printed, live, caret, isEcho } of frames) {
      rows = live.map((row, index) => (index === caret % live.length ? CURSOR_MARKER + row : row));
      screen.print(printed);
      if (isEcho) screen.echo();
      else screen.draw();
    }
    screen.draw();
    await new Promise<void>((resolve) => terminal.write(output, resolve));
    const last = frames.at(-1)!;
    const live = last.live.slice(0, (last.caret % last.live.length) + ROWS - 1).slice(1 - ROWS);
    const cut = live.map((row) => (row.length > COLUMNS ? `${row.slice(0, COLUMNS - 1)}…` : row));
    expect(text().split('\n')).toEqual([...frames.flatMap(({ printed }) => printed), ...cut]);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('what waited for a frame is drawn in it, and a frame that is drawn early ends the wait', async () => {
  const frames: string[] = [];
  let row = 'first';
  const area = { progressRows: () => [row], inputRows: () => [CURSOR_MARKER] };
  const screen = new Screen({ columns: COLUMNS, rows: ROWS, write: (data) => frames.push(data) }, area);
  const early = screen.beforeFrame();
  screen.draw();
  await early;
  await screen.beforeFrame();
  row = 'second';
  expect(screen.beforeFrame()).toBeUndefined();
  await expect.poll(() => frames).toEqual([expect.stringContaining('first'), expect.stringContaining('second')]);
});
