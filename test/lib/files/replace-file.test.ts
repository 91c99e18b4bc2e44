import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { recoverInterruptedWrites } from '../../../src/lib/files/write-journal.ts';
import { scratchDir } from '../../support/stage.ts';

const MODULE = path.resolve(import.meta.dirname, '../../../src/lib/files/replace-file.ts');
const OLD = 'old '.repeat(100);

/** Writes the file in another process, where `fault` strikes once half of the new bytes are written. */
async function writeWithFault({ fault, isLinked }) {
  const [project, state] = [scratchDir(), scratchDir()];
  const file = path.join(project, 'a');
  fs.writeFileSync(file, OLD);
  if (isLinked) fs.linkSync(file, path.join(state, 'twin'));
  const script = `
    import fs from 'node:fs';
    import { replaceFile } from ${JSON.stringify(MODULE)};
    const bytes = Buffer.from('NEW!'.repeat(150));
    const write = fs.writeFileSync;
    fs.writeFileSync = (to, data, options) => {
      if (data !== bytes) return write(to, data, options);
      write(to, bytes.subarray(0, 300));
      ${fault};
    };
    replaceFile(${JSON.stringify(file)}, bytes, ${JSON.stringify(state)});`;
  const { stderr } = await execa(process.execPath, ['--input-type=module', '-e', script], {
    reject: false,
    extendEnv: false,
  });
  return {
    file,
    state,
    stderr,
    contents: () => fs.readdirSync(project).map((name) => fs.readFileSync(path.join(project, name), 'utf8')),
  };
}

const KILL = "process.kill(process.pid, 'SIGKILL')";
const FULL = "throw Object.assign(new Error('no space left'), { code: 'ENOSPC' })";

test.each([false, true])('a full disk leaves the old content and nothing else (hard link: %s)', async (isLinked) => {
  const { stderr, contents } = await writeWithFault({ fault: FULL, isLinked });
  expect(stderr).toContain('no space left');
  expect(contents()).toEqual([OLD]);
});

test.each([false, true])(
  'after a kill the next start leaves the old content and nothing else (hard link: %s)',
  async (isLinked) => {
    const { state, contents } = await writeWithFault({ fault: KILL, isLinked });
    expect(contents()).not.toEqual([OLD]);
    recoverInterruptedWrites(state);
    expect(contents()).toEqual([OLD]);
    expect(fs.readdirSync(path.join(state, 'writes'))).toEqual([]);
  },
);

test('a file that a person has repaired since the kill stays as they made it', async () => {
  const { file, state, contents } = await writeWithFault({ fault: KILL, isLinked: true });
  fs.writeFileSync(file, 'by hand');
  const [news] = recoverInterruptedWrites(state);
  expect(contents()).toEqual(['by hand']);
  expect(fs.readFileSync(/is in (.*)\.$/.exec(news)[1], 'utf8')).toEqual(OLD);
});
