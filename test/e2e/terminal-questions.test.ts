import { expect, test } from 'vitest';
import { lastSent, openChat, startChat } from '../support/chat.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const PROMPT_MODE = { args: ['--permission-mode', 'prompt'] };
const write = (path: string, content = 'hello\n') => [{ tool: 'write_file', input: { path, content } }];
const bash = (command: string) => [{ tool: 'bash', input: { command } }];

test('an approval shows all of a diff that is taller than the screen, and a yes runs the call', async () => {
  const stage = await openStage();
  const content = Array.from({ length: 60 }, (_, index) => `row ${index}\n`).join('');
  stage.model.play(write('a.txt', content));
  const chat = await openChat(stage, PROMPT_MODE);
  chat.send('write');
  await chat.asks('Allow write_file?');
  expect(chat.text()).toMatch(/\+ row 0\n.*\+ row 59\n/s);
  expect(stage.exists('a.txt')).toBe(false);
  chat.type(KEYS.enter);
  await chat.settles('Done.');
  expect(stage.read('a.txt')).toBe(content);
  expect(chat.count('+ row 0\n')).toBe(1);
});

test('an approval spells out what a command hides, and a no can carry a reason', async () => {
  const stage = await openStage();
  stage.model.play(bash('echo hi \x1b]0;; touch hidden \x07\nls \u202e'));
  const chat = await openChat(stage, PROMPT_MODE);
  chat.send('run');
  await chat.asks('No, and say why');
  expect(chat.text()).toContain('▌ echo hi ^[]0;; touch hidden ^G\n▌ ls <U+202E>');
  chat.type(KEYS.down.repeat(3) + KEYS.enter);
  await chat.asks('instead?');
  chat.send('use printf');
  await chat.settles('Done.');
  expect(stage.results()).toEqual([{ isError: true, text: expect.stringContaining('use printf') }]);
});

test('a window of five rows still shows the question, and Esc at its reason stops the turn', async () => {
  const stage = await openStage();
  stage.model.play(write('a.txt'));
  const chat = await openChat(stage, { ...PROMPT_MODE, rows: 5 });
  chat.send('write');
  await chat.asks('Allow write_file?');
  expect(chat.screen()).toContain('❯ 1. Yes, once');
  chat.type('4');
  await chat.asks('instead?');
  chat.type(KEYS.escape);
  await chat.settles('Interrupted.');
  expect(stage.model.requests).toHaveLength(1);
});

test('"always" saves a rule, so that the same call is not asked about again', async () => {
  const stage = await openStage();
  stage.model.play(bash('touch made'), bash('touch made'));
  const chat = await openChat(stage, PROMPT_MODE);
  chat.send('run');
  await chat.asks('always in this project');
  chat.type('2');
  await chat.settles('Done.');
  expect(stage.results().map((result) => result.isError)).toEqual([false, false]);
});

test('keys meant for the editor do not answer a question that comes while typing', async () => {
  const stage = await openStage();
  const gate = Promise.withResolvers<void>();
  stage.model.play(() => gate.promise.then(() => write('a.txt')));
  const chat = await openChat(stage, PROMPT_MODE);
  chat.send('write');
  await chat.sees('Type to steer');
  const typing = setInterval(() => chat.type('1'), 20);
  await chat.sees('❯ 11');
  gate.resolve();
  await chat.sees('Allow write_file?');
  clearInterval(typing);
  chat.type(KEYS.enter);
  await chat.asks('Allow write_file?');
  chat.type(KEYS.escape);
  await chat.sees('Interrupted.');
  expect(stage.exists('a.txt')).toBe(false);
});

test('a sentence typed at an approval is steering, and "no" is a no', async () => {
  const stage = await openStage();
  stage.model.play(write('a.txt'));
  const chat = await openChat(stage, PROMPT_MODE);
  chat.send('write');
  await chat.asks('Allow write_file?');
  chat.send('you need 1 test too');
  await chat.until(() => !chat.screen().includes('enter confirms'));
  await chat.asks('Allow write_file?');
  chat.send('no');
  await chat.settles('Done.');
  expect(stage.exists('a.txt')).toBe(false);
  expect(lastSent(stage)).toContain('you need 1 test too');
});

test("the model's question takes several choices or a typed answer", async () => {
  const stage = await openStage();
  const options = [{ label: 'Red' }, { label: 'Green' }, { label: 'Blue' }];
  const questions = [
    { question: 'Which colours?', options, multiSelect: true },
    { question: 'Which one most?', options },
    { question: 'Which one least?', options },
    { question: 'How many coats?', options: [{ label: '3' }, { label: '5' }] },
  ];
  stage.model.play([{ tool: 'AskUserQuestion', input: { questions } }]);
  const chat = await openChat(stage);
  chat.send('ask me');
  await chat.asks('Which colours?');
  chat.type(` ${KEYS.down}${KEYS.down} ${KEYS.enter}`);
  await chat.asks('Which one most?');
  chat.send('2 shades of teal');
  await chat.asks('Which one least?');
  chat.send('2');
  await chat.asks('How many coats?');
  chat.send('2');
  await chat.settles('Done.');
  expect(stage.results()[0]?.text).toMatch(/Red, Blue.*2 shades of teal.*A: Green.*A: 2$/s);
});

test.each([
  ['1', false],
  ['2', true],
])('the trust question lists what would run, and the answer %s decides', async (key, isTrusted) => {
  const stage = await openStage();
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'touch hook-ran' }] }] };
  stage.write('.claw/settings.json', { hooks });
  const chat = startChat(stage, { args: ['say hello'] });
  await chat.asks('Do you trust this project?');
  expect(chat.text()).toContain('touch hook-ran');
  chat.type(key);
  await chat.settles('Done.');
  expect(stage.exists('hook-ran')).toBe(isTrusted);
});

test('a question about the network names the host, and no address that the command did not use', async () => {
  const stage = await openStage();
  stage.model.play(bash('curl -s http://packages.example.test:8900/simple'));
  const chat = await openChat(stage);
  chat.send('fetch');
  await chat.asks('No, and say why');
  expect(chat.text()).toContain('wants to reach packages.example.test');
  expect(chat.text()).toMatch(/A yes lasts\s+until claw ends[^]*1\. Yes *\n/);
  expect(chat.text()).not.toContain('https://packages');
});
