import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { forOldBash } from '../../../src/host/shell/runner-script.ts';
import { openShell } from '../../support/shell.ts';

const printed = (text) => `"$(cat <<'EOF'\n${text}\nEOF\n)"`;

test('the usual commit command keeps its message, whichever bash runs it', async () => {
  const { run, outside } = openShell();
  const message = 'Don\'t expand "$HOME"\n\n1) Keep `this` and \\n.';
  expect(await run(`git commit -q --allow-empty -m ${printed(message)}`)).toMatchObject({ exitCode: 0 });
  expect(outside('git log --format=%B').trim()).toBe(message);
});

test('the form for bash 3.2 has no here-document, and gives the same text', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"`\\$()%#!01cné \n'.split('')), maxLength: 30 });
  await fc.assert(
    fc.property(text, text, (one, other) => {
      const command = forOldBash(`printf '%s|' ${printed(one)} ${printed(other)}`);
      expect(command).not.toContain('<<');
      const expected = [one, other].map((body) => `${body.replace(/\n+$/, '')}|`).join('');
      expect(execFileSync('bash', ['-c', command], { encoding: 'utf8' })).toBe(expected);
    }),
  );
});

test('a script that is being written keeps its text', () => {
  const command = `cat >commit.sh <<'END'\ngit commit -m ${printed("Don't")}\nEND`;
  expect(forOldBash(command)).toBe(command);
});
