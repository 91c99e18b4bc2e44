import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PromptHistory } from '../../../../src/host/frontends/tui/input/history.ts';
import { scratchDir } from '../../../support/stage.ts';

test('two sessions share one owner-only file, which survives a torn line', () => {
  const folder = path.join(scratchDir(), 'project');
  const file = path.join(folder, 'prompt-history');
  const [one, two] = [new PromptHistory(folder), new PromptHistory(folder)];
  one.add('first\nof two lines');
  two.add('second');
  fs.appendFileSync(file, '\n{"version":1,"te');
  one.add('third');
  two.add('second');
  expect(new PromptHistory(folder).list()).toEqual(['first\nof two lines', 'third', 'second']);
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
});
