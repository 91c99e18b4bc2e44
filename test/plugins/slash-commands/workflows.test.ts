import { expect, test } from 'vitest';
import { openAnsweringSession } from '../../support/answering-session.ts';
import { openStage, type Stage } from '../../support/stage.ts';

const TITLE = '--Fix $(touch made) "it"';
const BODY = '# Why\n`touch made`';

async function changedProject() {
  const stage = await openStage({ otherwise: `${TITLE}\n\n${BODY}` });
  for (const name of ['a.txt', 'b.txt']) stage.write(name, 'old\n');
  stage.git('add', '.');
  stage.git('commit', '-qm', 'Start');
  for (const name of ['a.txt', 'b.txt', 'new.txt']) stage.write(name, `${name} changed\n`);
  return stage;
}

/** A stand-in for gh that records its arguments and input. */
function installGh(stage: Stage) {
  const script = `#!/bin/sh\n[ "$1" = --version ] && exit\n{ printf '%s\\n' "$@"; cat; } > "$HOME/gh.log"\necho opened`;
  stage.write(`${stage.dir}/bin/gh`, script, 0o755);
  stage.env.PATH = `${stage.dir}/bin:${stage.env.PATH}`;
  return () => stage.read(`${stage.home}/gh.log`);
}

const lastRequest = (stage: Stage) => JSON.stringify(stage.model.requests.at(-1)?.body.messages);

test('/commit revises its draft, then commits just what is staged, with the text as it is', async () => {
  const stage = await changedProject();
  stage.git('add', 'a.txt');
  const { send } = await openAnsweringSession(stage, 'make it shorter', 'yes');
  await send('/commit');
  expect(lastRequest(stage)).toMatch(/a\.txt changed.*make it shorter/);
  expect(lastRequest(stage)).not.toContain('b.txt');
  expect(stage.git('log', '-1', '--format=%B').trim()).toBe(`${TITLE}\n\n${BODY}`);
  expect(stage.git('status', '--short')).toBe(' M b.txt\n?? new.txt');
});

test('/commit stages nothing until the last yes', async () => {
  const stage = await changedProject();
  const { send } = await openAnsweringSession(stage, 'all', 'no', 'tracked', 'yes');
  expect(await send('/commit')).toContain('Nothing was done');
  expect(stage.git('status', '--short')).toBe(' M a.txt\n M b.txt\n?? new.txt');
  await send('/commit');
  expect(stage.git('status', '--short')).toBe('?? new.txt');
});

test('/commit stops if the changes moved while it asked, and keeps the draft on screen', async () => {
  const stage = await changedProject();
  stage.git('add', 'a.txt');
  const { send } = await openAnsweringSession(stage, () => (stage.git('add', 'b.txt'), 'yes'));
  const shown = await send('/commit');
  expect(shown).toContain(TITLE);
  expect(shown).toContain('nothing was committed');
  expect(stage.git('log', '--format=%s')).toBe('Start');
});

test('headless, /commit only drafts, and without the files that a rule denies', async () => {
  const stage = await changedProject();
  stage.git('add', '.');
  const { stdout } = await stage.claw(['-p', '/commit', '--disallowedTools', 'Read(./b.txt)']);
  expect(stdout).toContain(TITLE);
  expect(lastRequest(stage).match(/\w+\.txt changed/g)).toEqual(['a.txt changed', 'new.txt changed']);
  expect(stage.git('log', '--format=%s')).toBe('Start');
});

test('/pr pushes and opens only on a yes', async () => {
  const stage = await changedProject();
  const ghCall = installGh(stage);
  stage.git('init', '-q', '--bare', `${stage.dir}/remote.git`);
  stage.git('remote', 'add', 'origin', `${stage.dir}/remote.git`);
  stage.git('push', '-q', 'origin', 'main');
  const { send } = await openAnsweringSession(stage, 'no', 'yes');
  expect(await send('/pr')).toContain('a branch other than main');

  stage.git('switch', '-qc', 'topic');
  stage.git('commit', '-qam', 'Change both');
  await send('/pr');
  expect(stage.git('ls-remote', 'origin')).not.toContain('topic');
  expect(await send('/pr')).toBe('opened');
  expect(stage.git('ls-remote', 'origin')).toContain('topic');
  expect(ghCall()).toBe(`pr\ncreate\n--base=main\n--title=${TITLE}\n--body-file=-\n${BODY}`);
});

test.each(['/commit', '/pr'])('%s keeps the old values in a tracked .env from the model', async (command) => {
  const stage = await changedProject();
  stage.write('web/.env', 'API_TOKEN=earlier4711value0815\n');
  stage.git('add', 'web');
  stage.git('commit', '-qm', 'Add a token');
  stage.git('remote', 'add', 'origin', `${stage.dir}/remote.git`);
  stage.git('switch', '-qc', 'topic');
  stage.write('web/.env', 'API_TOKEN=present4711value0815\n');
  stage.write('zoë "1".bin', new Uint8Array([0, 1]));
  stage.write('empty', '');
  stage.git('add', '.');
  if (command === '/pr') stage.git('commit', '-qm', 'Change the token');
  await (await openAnsweringSession(stage, 'no')).send(command);
  expect(lastRequest(stage)).toMatch(/a\.txt changed.*left out of the diff\\nweb\/\.env/);
  expect(lastRequest(stage)).not.toContain('4711');
});

test('/issue drafts from the conversation', async () => {
  const stage = await changedProject();
  const ghCall = installGh(stage);
  const { send } = await openAnsweringSession(stage, 'yes');
  expect(await send('/issue')).toContain('Say what the issue is about');
  await send('the parser crashes');
  await send('/issue');
  expect(lastRequest(stage)).toContain('the parser crashes');
  expect(ghCall()).toBe(`issue\ncreate\n--title=${TITLE}\n--body-file=-\n${BODY}`);
});
