import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { BoundedOutput } from '../../../src/host/scheduler/output.ts';
import { scratchDir } from '../../support/stage.ts';

const LIMIT = 3000;

it('shows short output whole, and long output as a true head and tail with the rest on disk', async () => {
  const dir = scratchDir();
  const text = fc.array(fc.tuple(fc.constantFrom('a', '\n', '한', '😀'), fc.nat(1500)), { maxLength: 8 });
  await fc.assert(
    fc.property(text, fc.integer({ min: 7, max: 9000 }), (runs, chunkSize) => {
      const whole = runs.map(([character, count]) => character.repeat(count)).join('');
      const bytes = Buffer.from(whole);
      const output = new BoundedOutput(dir, LIMIT);
      for (let at = 0; at < bytes.length; at += chunkSize) output.write(bytes.subarray(at, at + chunkSize));
      const shown = output.finish();
      const [, head = shown, file, tail = ''] =
        /^(.*)\n\[\d+ of .* in (\S+) to read or search\.\]\n(.*)$/s.exec(shown) ?? [];
      expect(shown.length).toBeLessThanOrEqual(LIMIT);
      expect(whole.startsWith(head)).toBe(true);
      expect(whole.endsWith(tail)).toBe(true);
      expect(file === undefined ? shown : fs.readFileSync(file, 'utf8')).toBe(whole);
    }),
    { seed: 1, numRuns: 80 },
  );
});

it('still answers when the rest cannot be saved', () => {
  const output = new BoundedOutput('/dev/null/outputs', LIMIT);
  output.write(`${'x'.repeat(10_000)}END`);
  expect(output.finish()).toMatch(/could not be saved.*END$/s);
});
