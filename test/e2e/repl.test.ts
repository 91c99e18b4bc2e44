import { expect, test } from 'vitest';
import { openStage } from '../support/stage.ts';

async function evaluate(language, calls, mode = 'workspace-write') {
  const stage = await openStage();
  const inputs = calls.map((call) => ({ language, ...(typeof call === 'string' ? { code: call } : call) }));
  stage.model.play(...inputs.map((input) => [{ tool: 'REPL', input }]));
  await stage.claw(['-p', 'Go.', '--permission-mode', mode]);
  return { stage, texts: stage.results().map(({ text, isError }) => (isError ? `error: ${text}` : text)) };
}

test('Python keeps its state across calls and errors', async () => {
  const { texts } = await evaluate('Python', [
    'import asyncio, os, sys\ndef double(n):\n\n    return n * 2\nx = 21',
    'print("é", end=""); print("😀", file=sys.stderr); os.system("echo child")\ndouble(x)',
    '1 / 0',
    'def (',
    'input()',
    'await asyncio.sleep(0, x)',
  ]);
  expect(texts.slice(0, 2)).toEqual(['(no output)', 'é😀\nchild\n42']);
  expect(texts[2]).toMatch(/^error: Traceback.*\n {2}File "<call 3>"[^]*ZeroDivisionError/);
  expect(texts.slice(3)).toEqual([expect.stringContaining('SyntaxError'), expect.stringContaining('EOFError'), '21']);
});

test('JavaScript keeps its state, and can await, import and declare a name again', async () => {
  const { texts } = await evaluate('js', [
    'const x = 1; const { join } = await import("node:path")',
    'const x = await Promise.resolve(2n); console.error(require("node:path").sep); ({ x, path: join("a", "b") })',
    'setTimeout(() => { throw new Error("late") }); await new Promise((done) => setTimeout(done, 50)); throw new Error("now")',
    'const process = (items) => items, Buffer = 0; null',
    'const ends = "\u2028"; x + " import(y)"',
  ]);
  expect(texts.slice(0, 2)).toEqual(['(no output)', "/\n{ x: 2n, path: 'a/b' }"]);
  expect(texts[2]).toMatch(/^error: Error: late[^]*Error: now/);
  expect(texts.slice(3)).toEqual(['null', "'2 import(y)'"]);
});

test.each(['workspace-write', 'danger-full-access'])(
  'a timeout or an exit costs only the state in %s mode',
  async (mode) => {
    const calls = ['x = 1', { code: 'for (;;);', timeout_ms: 200 }, 'console.log(typeof x); process.exit(3)', '6 * 7'];
    const { texts } = await evaluate('javascript', calls, mode);
    expect(texts[1]).toContain('Timed out after 200 ms');
    expect(texts[2]).toMatch(/^error: undefined\n.*Exit code 3/);
    expect(texts[3]).toBe('42');
  },
);

test('it is confined as bash is, and names its languages', async () => {
  const calls = ['open("inside", "w").close()', 'open("../outside", "w")', { code: '1', language: 'ruby' }];
  const { stage, texts } = await evaluate('python', calls);
  expect(stage.exists('inside')).toBe(true);
  expect(stage.exists('../outside')).toBe(false);
  expect(texts[1]).toContain('The sandbox cannot write');
  expect(texts[2]).toContain('python or javascript');
});
