import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Arguments } from '../../../src/plugins/project-files/prompts/arguments.ts';
import { scratchDir } from '../../support/stage.ts';

test.each([
  ['Fix $ARGUMENTS.', 'a "b c"', 'Fix a "b c".'],
  ['$1 then $ARGUMENTS[0]', 'a "b c"', 'b c then a'],
  ['$issue, ${issue} in $HOME', '12', '12, 12 in $HOME'],
  ['It costs $100, or \\$0', 'a', 'It costs $100, or $0'],
  ['$0 $1', "$1 don't", "$1 don't"],
  ['[$ARGUMENTS]', "$& $'", "[$& $']"],
  ['${CLAUDE_SKILL_DIR}/run.sh', '', '/skill/run.sh'],
])('fills %j from %j', (template, line, expected) => {
  expect(new Arguments(line, ['issue'], { CLAUDE_SKILL_DIR: '/skill' }).fillText(template)).toBe(expected);
});

test('leaves plain words bare, so that permission rules still match them', () => {
  expect(new Arguments('main -n 3').fillCommand('echo $(git log $ARGUMENTS)')).toBe('echo $(git log main -n 3)');
});

test('refuses other text where quoting cannot be trusted', () => {
  for (const template of ['echo "$(echo "$0")"', 'cat <<E\n$0\nE', 'true # $0', "echo $'$0'"]) {
    expect(() => new Arguments('a;b').fillCommand(template)).toThrow('cannot be passed safely');
  }
});

test('an argument reaches the command as text, inside any quotes', async () => {
  const cwd = scratchDir();
  const piece = fc.constantFrom('a', ' ', "'", '"', '\\', '$(echo x)', '`echo x`', ';', '\n', '*', '$HOME', '#', '~');
  await fc.assert(
    fc.property(fc.array(piece, { minLength: 1 }), (pieces) => {
      const text = pieces.join('');
      const command = new Arguments('', [], { V: text }).fillCommand(`printf '%s|' $V "<$V>" '<$V>' "it's" \${V}`);
      const output = execFileSync('/bin/bash', ['--norc', '-c', command], { cwd, env: {}, encoding: 'utf8' });
      expect(output).toBe(`${text}|<${text}>|<${text}>|it's|${text}|`);
    }),
    { seed: 1, numRuns: 60 },
  );
});
