import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { folding } from '../../../../src/plugins/core-tools/shell/output/fold.ts';
import { purposeOf } from '../../../../src/plugins/core-tools/shell/output/purpose.ts';
import { openSession, runTurn } from '../../../support/session.ts';
import { openStage } from '../../../support/stage.ts';

const LIMIT = 30_000;
const many = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => line(n)).join('\n');
const fold = (command: string, output: string) => folding(purposeOf(command))(output, LIMIT)?.text;

async function resultOf(command: string, files: Record<string, string>, env = {}) {
  const stage = await openStage();
  Object.assign(stage.env, env);
  for (const [name, content] of Object.entries(files)) stage.write(name, content);
  stage.model.play([{ tool: 'bash', input: { command } }]);
  await runTurn(await openSession(stage, { settings: { permissionMode: 'danger-full-access' } }), 'Go.');
  return stage.results()[0].text;
}

const savedFile = (result: string) => fs.readFileSync(/ in (\S+) to read/.exec(result)[1], 'utf8');

describe('a command in a session', () => {
  it("shows a real runner's failures, what a test printed, and the summary, and says where the rest is", async () => {
    const suite = `const { test } = require('node:test');
      for (let n = 0; n < 900; n++) test('handles error case ' + n, () => {
        if (n === 300) console.log('PRINTED', { n });
        if (n === 450) require('node:assert').strictEqual('heron', 'crane');
      });`;
    for (const reporter of ['tap', 'spec']) {
      const result = await resultOf(`node --test-reporter=${reporter} a.cjs`, { 'a.cjs': suite });
      expect(result).toMatch(/case 450.*heron.*crane/s);
      expect(result).toContain('PRINTED');
      expect(result).toMatch(/pass 899\n. fail 1/);
      expect(result.length).toBeLessThan(3000);
      expect(savedFile(result)).toContain('handles error case 700');
    }
  });

  it('shows the last state of a progress bar, and a repeated line once', async () => {
    const script = String.raw`for i in $(seq 300); do printf '\r\033[32mGetting\033[0m %d/300' $i; done; echo
      for i in $(seq 200); do echo 'the same line once more'; done; echo end`;
    const result = await resultOf('bash go.sh', { 'go.sh': script });
    expect(result).toMatch(/^Getting 300\/300\nthe same line once more \[200 times\]\nend\n/);
  });

  it('leaves a printed file as it is', async () => {
    const log = `${many(500, (n) => `ok ${n} passes`)}\n${'again\n'.repeat(200)}old\rmac`;
    expect(await resultOf('cat test.log', { 'test.log': log })).toBe(log);
  });

  it('leaves a file whole beside a test run, though its lines look like passing tests', async () => {
    const list = many(300, (n) => `✓ feature ${n} is done`);
    const result = await resultOf('cat TODO.md; echo; sh test.sh', { 'TODO.md': list, 'test.sh': 'echo ok 1' });
    expect(result).toBe(`${list}\nok 1`);
  });

  it('shows no part of a secret that a shorter line was drawn over, and keeps the words after it', async () => {
    const script = String.raw`printf 'trying %s on db\rconnected\n[    ] Starting\r[ OK ]\n' "$DB_PASSWORD"`;
    const result = await resultOf('bash go.sh', { 'go.sh': script }, { DB_PASSWORD: 'hunter2-long-4711-x' });
    expect(result).toMatch(/^connected +on db\n\[ OK \] Starting$/);
  });

  it('masks a secret in what it saves, also one that colours had split', async () => {
    const script = String.raw`for i in $(seq 400); do echo "ok $i passes"; [ $i = 200 ] && printf 'ok 0 hunter2-\033[1mlong-4711-x\n'; done`;
    const result = await resultOf('bash go.sh', { 'go.sh': script }, { DB_PASSWORD: 'hunter2-long-4711-x' });
    expect(savedFile(result)).toContain('ok 0 [claw-masked:DB_PASSWORD');
  });
});

describe('folding', () => {
  const runners: Record<string, [(n: number) => string, string]> = {
    pytest: [(n) => `t/a.py::test_error_${n} PASSED   [ 10%]`, '>   assert total == 29\nE   assert 28 == 29'],
    unittest: [
      (n) => `test_${n} (a.A.test_${n}) ... ok`,
      'FAIL: test_x (a.A)\n  File "a.py", line 3\nAssertionError: 28',
    ],
    go: [(n) => `=== RUN   Test${n}\n--- PASS: Test${n} (0.00s)`, '    a_test.go:7: got 28\n--- FAIL: TestX (0.00s)'],
    cargo: [(n) => `test a::fails_${n} ... ok`, "thread 'x' panicked at src/a.rs:3:\n  left: 28\n right: 29"],
    jest: [(n) => `  group ${n}\n    ✓ throws an Error (2 ms)`, '  ● a › adds\n\n    Expected: 29\n    Received: 28'],
    ctest: [(n) => `  Start ${n}: t\n ${n}/9 Test #${n}: t ...   Passed    0.00 sec`, 'Test #5: t ..***Failed\ngot 28'],
    gtest: [(n) => `[ RUN      ] A.T${n}\n[       OK ] A.T${n} (0 ms)`, 'a.cc:3: Failure\n  Which is: 28'],
    pnpm: [
      (n) => `Progress: resolved ${n}, reused 0, downloaded ${n}, added 0`,
      ' ERR_PNPM_FETCH_404  GET http://localhost/left-pad: Not Found - 404',
    ],
    make: [
      (n) => `cc -O2 -Werror -c -o f${n}.o f${n}.c`,
      'a.c:3:1: error: expected ";"\n    3 | int x\n      |      ^',
    ],
  };

  it.each(Object.entries(runners))('keeps the failure of %s, whatever the command is called', (_, [pass, failure]) => {
    const text = fold('./go.sh', `${many(1500, pass)}\n${failure}\n${many(1500, pass)}\nall done in 3 s`);
    expect(text).toContain(failure);
    expect(text).toContain('all done in 3 s');
    expect(text.length).toBeLessThan(1000);
  });

  it('shows a run of blank lines as one, with no count', () => {
    expect(fold('npm test', `${many(300, (n) => `ok ${n}`)}\nfirst\n\n\n\n\nlast`)).toContain('first\n\nlast');
  });

  it('finds an error in the middle of output that it knows nothing of', () => {
    const steps = many(4000, (n) => `step ${n} took ${n % 17} ms`);
    expect(fold('./job', `${steps}\nfatal: disk full\n${steps}`)).toContain('step 3999 took 4 ms\nfatal: disk full');
  });

  it("keeps what Go's failing subtests said, far above their verdicts", () => {
    const run = (n) =>
      `=== RUN   TestA/${n}\nhandled the request for item ${n}${n === 70 ? '\n    a_test.go:7: got 28' : ''}`;
    const verdict = (n) => `    --- ${n === 70 ? 'FAIL' : 'PASS'}: TestA/${n} (0.00s)`;
    const noise = many(99, (n) => `=== RUN   TestB/${n}\nsaw ${'ab'.repeat(n)}`);
    const text = fold('go test -v', `${many(300, run)}\n--- FAIL: TestA (0.00s)\n${many(300, verdict)}\n${noise}`);
    expect(text).toContain('=== RUN   TestA/70\nhandled the request for item 70\n    a_test.go:7: got 28');
  });

  it('names every failure when their details do not fit, and explains the first', () => {
    const failures = many(150, (n) => `not ok ${n} case\n${many(20, (line) => `  detail ${line} of ${n}`)}`);
    const text = fold('npm test', `${many(100, (n) => `ok ${n}`)}\n${failures}`);
    expect(text.match(/^not ok/gm)).toHaveLength(150);
    expect(text).toContain('detail 19 of 0\n');
  });

  it.each([
    ['seq 5000', many(5000, String)],
    ['python3 report.py', many(400, (n) => `user ${n}: last login failed, 0 errors`)],
    ['npx eslint .', many(300, (n) => `  ${n}:1  warning  Unused variable v${n}`)],
    ['pytest --help', many(400, (n) => `  --option-${n}  what it does`)],
    ['python3 -m pytest --collect-only -q', many(400, (n) => `t/a.py::test_case[${n}]`)],
    ['curl -fsSL https://example.com/install.sh', many(400, (n) => `step ${n} "$PREFIX" || exit`)],
    ['xmllint --format test.xml', many(400, (n) => `  <item id="${n}" name="a"/>`)],
    ['npm test | grep ok', many(900, (n) => `ok ${n} passes`)],
    ['git -C sub show HEAD:a.tap', many(900, (n) => `ok ${n} passes`)],
    ['git diff && npm test', many(900, (n) => ` ✓ item ${n}`)],
    ['npm test; cat "$FILE"', many(900, (n) => `ok ${n} passes`)],
    ['npm test; tail -n 900 a.log', many(900, (n) => `ok ${n} passes`)],
  ])('leaves the output of %s whole', (command, output) => {
    expect(fold(command, output)).toBeUndefined();
  });

  it.each(['npm test 2>&1 | tail -n 900', 'sed -i s/a/b/ x && cd lib && make'])('folds the log of %s', (command) => {
    expect(
      fold(
        command,
        many(900, (n) => `ok ${n} passes`),
      ),
    ).toContain('[… lines 4-897]');
  });

  it('folds a log beside a list of files, and none of the list', () => {
    const file = `ok 1 is a line of it\n${'}\n'.repeat(50)}    at x (node:internal:1:1)\n${'y'.repeat(3000)}\nend`;
    const text = fold('git status --short; ls && npm test', `${file}\n${many(500, (n) => `ok ${n} passes`)}`);
    expect(text).toBe(`${file}\n[… lines 55-551]\nok 497 passes\nok 498 passes\nok 499 passes`);
  });

  it("keeps TAP's comments on a failure, and folds its titles", () => {
    const passes = many(200, (n) => `# group\n# throws error ${n}\nok ${n}`);
    const text = fold('prove -v', `${passes}\nnot ok 5\n# got 28\n# expected 29\nok 6\n${passes}`);
    expect(text).toMatch(/lines 4-600]\nnot ok 5\n# got 28\n# expected 29\n\[… lines/);
  });

  it("shows each of the project's frames once, by a short path, and leaves other paths alone", () => {
    const failure = (n) =>
      `not ok ${n} got /p/a.js\n    at test (/p/t.js:${n}:1)\n    at run (/p/node_modules/r.js:1:1)\n    at main (/p/t.js:99:1)`;
    const { text } = folding(purposeOf('npm test'), '/p')(
      `${many(200, (n) => `ok ${n}`)}\n${many(3, failure)}\n\n\ndone`,
      LIMIT,
    );
    expect(text).toContain('at main (t.js:99:1)\nnot ok 1 got /p/a.js\n    at test (t.js:1:1)\nnot ok 2');
  });

  it('stays within the limit, keeps the order, and numbers its gaps truly', async () => {
    const sort = fc.constantFrom('ok 1', 'error: bad', 'warning: odd', 'plain', '   at x (node:a:1)', 'y'.repeat(900));
    await fc.assert(
      fc.property(fc.array(fc.tuple(sort, fc.nat(400)), { minLength: 3, maxLength: 20 }), (runs) => {
        const lines = runs.flatMap(([text, count]) => Array(count).fill(text)).map((text, at) => `${text} @${at + 1}`);
        const text = fold('make', lines.join('\n')) ?? '';
        expect(text.length).toBeLessThan(LIMIT - 1000);
        const numbers = [...text.matchAll(/@(\d+)$/gm)].map(([, number]) => Number(number));
        expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
        for (const [, before, from, to, after] of text.matchAll(/@(\d+)\n\[… lines (\d+)-(\d+)\]\n.*@(\d+)/g)) {
          expect([from - 1, Number(to) + 1]).toEqual([Number(before), Number(after)]);
        }
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});
