import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import changelog from '../../examples/plugins/changelog.ts';
import githubIssue from '../../examples/plugins/github-issue.ts';
import { testPlugin } from '../../src/testing/index.ts';
import { openSession } from '../support/plugins.ts';
import { openStage } from '../support/stage.ts';

const example = (name: string) => path.resolve(import.meta.dirname, `../../examples/plugins/${name}.ts`);

function openKit(...args: Parameters<typeof testPlugin>) {
  const kit = testPlugin(...args);
  onTestFinished(kit.close);
  return kit;
}

test('the examples load and run in their sandboxes', async () => {
  const stage = await openStage();
  for (const [text, subject] of [
    ['a\nb\n', 'Add both'],
    ['a\nB\n', 'Shout'],
  ]) {
    stage.write('file.txt', text);
    stage.git('add', '.');
    stage.git('commit', '-qm', subject);
  }
  const plugins = ['blame', 'changelog', 'github-issue'].map(example);
  const { call, command, notices, status } = await openSession(stage, { settings: { plugins } });

  expect(notices).toEqual([]);
  expect((await call('line_history', { path: 'file.txt' })).text).toMatch(/test Shout\n.*test Add both$/);
  expect(await command('/blame file.txt 1-1')).not.toContain('Shout');
  expect(await command('/blame file.txt 2-2')).toContain('Shout');
  expect(await call('changelog_add', { kind: 'Fixed', text: 'A bug' })).toMatchObject({ views: [{ type: 'diff' }] });
  expect(stage.read('CHANGELOG.md')).toBe('# Changelog\n\n## Unreleased\n\n### Fixed\n\n- A bug\n');
  expect(status('github-issue').tools).toMatchObject([{ domains: ['api.github.com'], env: ['GITHUB_TOKEN'] }]);
});

test('changelog adds under the right headings and keeps the line endings', async () => {
  const crlf = (text: string) => text.replaceAll('\n', '\r\n');
  const kit = openKit(changelog, {
    options: { file: 'NEWS.md' },
    files: { 'NEWS.md': crlf('# News\n\n## 1.0\n\n### Fixed\n\n- Old\n') },
  });
  for (const [kind, text] of [
    ['Fixed', 'One'],
    ['Added', 'Two'],
    ['Fixed', 'Three'],
  ])
    await kit.call('changelog_add', { kind, text });

  const unreleased = '## Unreleased\n\n### Fixed\n\n- Three\n- One\n\n### Added\n\n- Two\n';
  expect(kit.read('NEWS.md')).toBe(crlf(`# News\n\n${unreleased}\n## 1.0\n\n### Fixed\n\n- Old\n`));
});

test('github-issue sends its token, and reads the comments', async () => {
  const server = http.createServer(({ url, headers }, response) => {
    const issue = { title: 'Crash', state: 'open', comments: 1, user: { login: 'ada' }, body: 'It broke.' };
    response.statusCode = headers.authorization === 'Bearer test-token' ? 200 : 404;
    response.end(JSON.stringify(url === '/repos/o/r/issues/7' ? issue : [{ user: null, body: 'Fixed.' }]));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const realFetch = fetch;
  vi.stubGlobal('fetch', (url: string, init) =>
    realFetch(`http://127.0.0.1:${server.address().port}${new URL(url).pathname}`, init),
  );
  onTestFinished(() => void (server.close().closeAllConnections(), vi.unstubAllGlobals(), vi.unstubAllEnvs()));
  const read = async () => (await openKit(githubIssue).call('github_issue', { repo: 'o/r', number: 7 })).text;

  vi.stubEnv('GITHUB_TOKEN', '');
  expect(await read()).toContain('set GITHUB_TOKEN');
  vi.stubEnv('GITHUB_TOKEN', 'test-token');
  expect(await read()).toBe('#7 Crash (open)\n\n@ada:\nIt broke.\n\n@ghost:\nFixed.');
});
