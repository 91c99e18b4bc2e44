import { execa } from 'execa';
import { expect, test } from 'vitest';
import { folding } from '../../../../src/plugins/core-tools/shell/output/fold.ts';
import { purposeOf } from '../../../../src/plugins/core-tools/shell/output/purpose.ts';
import { openStage } from '../../../support/stage.ts';

const fold = (command: string, output: string) => folding(purposeOf(command))(output, 30_000)?.text;

async function foldedUnittest(files: Record<string, string>) {
  const stage = await openStage();
  for (const [name, content] of Object.entries(files)) stage.write(name, content);
  const env = { PATH: process.env.PATH, PYTHONPATH: `${stage.cwd}/site-packages` };
  const options = { cwd: stage.cwd, env, extendEnv: false, reject: false };
  return fold('python3 -m unittest -v', (await execa('python3', ['-m', 'unittest', '-v'], options)).stderr);
}

test('when one cause fails every test, it is shown although their names alone would fill the result', async () => {
  const names = Array.from({ length: 900 }, (_, n) => n.toString(10).replaceAll(/\d/g, (digit) => 'ghijklmnop'[digit]));
  const suite = `import unittest
class Cart(unittest.TestCase):
    def setUp(self):
        self.prices = {}['tea']
${names.map((name) => `    def test_${name}(self): pass`).join('\n')}\n`;
  const text = await foldedUnittest({ 'test_cart.py': suite });
  expect(text).toMatch(/line 4, in setUp\n +self\.prices = [^]{0,100}\nKeyError: 'tea'/);
  expect(text).toContain('FAILED (errors=900)');
});

test("a traceback keeps the project's frames and the one that raised, with their source", async () => {
  const layers = Array.from({ length: 30 }, (_, n) => `def layer${n}(): return layer${n + 1}()`);
  const text = await foldedUnittest({
    'site-packages/layers.py': `${layers.join('\n')}\ndef layer30(): raise ValueError('no rate')\n`,
    'test_tax.py': 'import layers, unittest\nclass Tax(unittest.TestCase):\n    def test_it(self): layers.layer0()\n',
  });
  expect(text).toContain('in test_it\n    def test_it(self): layers.layer0()\n');
  expect(text).toContain("in layer30\n    def layer30(): raise ValueError('no rate')\n");
  expect(text).toContain('\nValueError: no rate\n');
  expect(text).not.toContain('layer15');
});

test("pytest's line for a file with one test is as routine as any other", () => {
  const files = Array.from({ length: 60 }, (_, n) => `tests/test_${n}.py ${'.'.repeat(1 + (n % 2))}    [ ${n}%]`);
  expect(fold('pytest', `${files.join('\n')}\n90 passed`)).toContain('[… lines 4-58]');
});
