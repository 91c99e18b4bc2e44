// What claw 0.1.0 left in the state folder. Logs, checkpoints, trust and logins have fixtures beside their own tests.
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { openChat } from '../support/chat.ts';
import { openStage, type Stage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';
import installedPlugin from './fixtures/installed-plugin-v1.json' with { type: 'json' };

const SESSION_ID = '00000000-0000-4000-8000-000000000001';

/** Spelled out here, since another name would hide all that is stored for a project. */
function storedFor(stage: Stage, kind: 'projects' | 'worktrees', root: string) {
  return `${stage.home}/.claw/${kind}/${path.basename(root)}-${crc32(root).toString(16).padStart(8, '0')}`;
}

test('an installed plugin runs under its pin and its consent, with no new install', async () => {
  const stage = await openStage();
  for (const [name, text] of Object.entries(installedPlugin)) stage.write(`${stage.home}/.claw/${name}`, text);
  const { stdout } = await stage.claw(['plugins', 'list']);
  expect(stdout).toMatch(/^count +1\.0\.0 +enabled +user +read-only +claw-plugin-count$/m);
  stage.model.play([{ tool: 'count' }]);
  expect(await stage.claw(['-p', 'Go'])).toMatchObject({ exitCode: 0, stderr: '' });
  expect(stage.results()).toEqual([{ text: 'call 1', isError: false }]);
});

test('a task in a worktree is listed, shows its log, and can be merged', async () => {
  const stage = await openStage();
  stage.git('commit', '--allow-empty', '-qm', 'Start');
  const cwd = `${storedFor(stage, 'worktrees', stage.cwd)}/sums`;
  stage.git('worktree', 'add', '-qb', 'claw/sums', cwd);
  stage.write(`${cwd}/committed.js`, 'one\n');
  stage.git('-C', cwd, 'add', '.');
  stage.git('-C', cwd, 'commit', '-qm', 'Add');
  stage.write(`${cwd}/uncommitted.js`, 'two\n');
  const log = fs.readFileSync(path.join(import.meta.dirname, '../host/history/fixtures/session-v1.jsonl'));
  stage.write(`${storedFor(stage, 'projects', cwd)}/sessions/${SESSION_ID}.jsonl`, log);
  stage.write(`${stage.home}/.claw/tasks/a649e6/output.log`, '> Fix the sum.\nFixed.\n');
  stage.write(`${stage.home}/.claw/tasks/a649e6/task.json`, {
    version: 1,
    id: 'a649e6',
    title: 'Fix the sum.',
    cwd,
    options: { cwd, settings: { effort: 'high', permissions: {} } },
    state: 'done',
    startedAt: Date.now(),
    updatedAt: Date.now(),
    pid: 2 ** 31 - 1,
    sessionId: SESSION_ID,
  });

  expect((await stage.claw(['ps'])).stdout).toMatch(/^a649e6 +done .*sums +Fix the sum\.$/m);
  expect((await stage.claw(['logs', 'a649e6'])).stdout).toContain('> Fix the sum.\nFixed.');
  expect((await stage.claw(['sessions'])).stdout).toMatch(/sums +Fix the sum\./);
  expect(await stage.claw(['merge', 'sums', '--yes'])).toMatchObject({ exitCode: 0 });
  expect(['committed.js', 'uncommitted.js'].map(stage.read)).toEqual(['one\n', 'two\n']);
});

test('an earlier prompt is recalled', async () => {
  const stage = await openStage();
  stage.write(`${storedFor(stage, 'projects', stage.cwd)}/prompt-history`, '\n{"version":1,"text":"Fix the sum."}');
  const chat = await openChat(stage);
  chat.type(KEYS.up + KEYS.enter);
  await chat.settles('Done.');
  expect(JSON.stringify(stage.model.requests.at(-1)?.body.messages)).toContain('Fix the sum.');
});
