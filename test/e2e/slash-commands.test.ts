import { expect, test } from 'vitest';
import { API_KEY, openStage } from '../support/stage.ts';

test('the reports run headless and send no request', async () => {
  const stage = await openStage({ git: false });
  const reports = {
    '/help': /\/teleport <target>/,
    '/help /quit': /\/exit/,
    '/status': /Mode +workspace-write[^]*not a git repository/,
    '/version': /^claw \d/,
    '/model': /current · opus/,
    '/model Haiku': /now uses claude-haiku/,
    '/effort': /default +current/,
    '/effort HIGH': /now high/,
    '/context': /█[^]*Free/,
    '/memory': /Run \/init/,
    '/resume': /no other conversation/,
    '/plan': /Plan mode is on/,
  };
  for (const [command, expected] of Object.entries(reports)) {
    expect((await stage.claw(['-p', command])).stdout, command).toMatch(expected);
  }
  expect(stage.model.requests).toEqual([]);
});

test('a mistake fails with its cause', async () => {
  const stage = await openStage({ git: false });
  const mistakes = {
    '/stauts': 'Did you mean /status?',
    '/model sonet': 'Did you mean sonnet?',
    '/effort huge': 'medium',
    '/diff': 'not a git repository',
    '/export': 'empty',
    '/debug-tool-call': 'no tool calls',
  };
  for (const [command, expected] of Object.entries(mistakes)) {
    const { all, exitCode } = await stage.claw(['-p', command], { all: true });
    expect({ all, exitCode }, command).toEqual({ all: expect.stringContaining(expected), exitCode: 1 });
  }
  expect(stage.model.requests).toEqual([]);
});

test('commands see a resumed conversation', async () => {
  const stage = await openStage();
  stage.write('a.txt', 'alpha\n');
  stage.model.play({
    blocks: [{ tool: 'read_file', input: { path: 'a.txt' } }],
    usage: { cache_read_input_tokens: 4321 },
  });
  await stage.claw(['-p', 'first task']);
  const resumed = async (command: string) => (await stage.claw(['-p', command, '--continue'])).stdout;

  expect(await resumed('/cost')).toMatch(/Requests +2\n[^]*Cache reads +4,321/);
  expect(await resumed('/debug-tool-call')).toMatch(/read_file[^]*allow[^]*"path": "a.txt"[^]*alpha/);
  expect(await resumed('/session list')).toMatch(/current +first task/);
  expect((await stage.claw(['-p', '/resume'])).stdout).toContain('first task');
});

test('/compact passes its focus to the summary request', async () => {
  const stage = await openStage();
  stage.write('a.txt', 'a line of text\n'.repeat(500));
  stage.model.play(
    ...Array.from({ length: 6 }, (_, at) => [{ tool: 'read_file', input: { path: 'a.txt', offset: at + 1 } }]),
  );
  await stage.claw(['-p', 'read']);
  const { stdout } = await stage.claw(['-p', '/compact the schema', '--continue']);
  expect(JSON.stringify(stage.model.requests.at(-1)?.body.messages)).toContain('the schema');
  expect(stdout).toContain('full history');
});

test('/export keeps text inert, masks credentials and replaces nothing unasked', async () => {
  const stage = await openStage();
  stage.write(
    'page.txt',
    `</pre><script>a()</script>\n\`\`\`\n${API_KEY} https://me:hunter2@example.com ghp_${'a'.repeat(36)}`,
  );
  stage.model.play(
    [{ tool: 'read_file', input: { path: 'page.txt' } }],
    '**Done** <img src=x onerror=a()> [b](javascript:a()) ![c](https://example.com/c)\n\n<script>\na()\n</script>',
  );
  await stage.claw(['-p', '</title><script>a()</script>']);
  await stage.claw(['-p', '/export "out/my chat.HTML"', '--continue']);
  await stage.claw(['-p', '/export chat.md', '--continue']);

  const html = stage.read('out/my chat.HTML');
  expect(html).toContain('<strong>Done</strong>');
  expect(html).not.toMatch(/<(script|img|a)\b/);
  expect(stage.read('chat.md')).toContain('````text');
  expect(html + stage.read('chat.md')).not.toMatch(new RegExp(`${API_KEY}|hunter2|ghp_`));

  expect((await stage.claw(['-p', '/export "old chats/"', '--continue'])).stdout).toMatch(/old chats\/claw-\w+\.md$/);

  stage.write('chat.md', 'mine');
  expect((await stage.claw(['-p', '/export chat.md', '--continue'])).exitCode).toBe(1);
  expect(stage.read('chat.md')).toBe('mine');
});

test('/diff shows staged, unstaged and new files, also before the first commit', async () => {
  const stage = await openStage();
  stage.write('한 글.txt', 'one\n');
  stage.git('add', '.');
  expect((await stage.claw(['-p', '/diff'])).stdout).toMatch(/한 글\.txt[^]*\+one/);
  stage.git('commit', '-qm', 'Start');
  stage.write('한 글.txt', 'two\n');
  stage.write('sub/new.txt', '');
  expect((await stage.claw(['-p', '/diff'], { cwd: stage.file('sub') })).stdout).toMatch(
    /-one\n\+two[^]*sub\/new\.txt/,
  );
});

test('/teleport finds a definition, a file, a line and a mention', async () => {
  const stage = await openStage();
  stage.write('src/use.ts', 'addUp(1);\n// a.b(c\n// a.b(c\n');
  stage.write('src/sums.ts', '// top\nexport function addUp(n) {\n  return n;\n}\n');
  const teleport = async (target: string) => (await stage.claw(['-p', `/teleport ${target}`], { all: true })).all;
  expect(await teleport('addUp')).toMatch(/^src\/sums\.ts:2\n.*function addUp/);
  expect(await teleport('sums')).toMatch(/^src\/sums\.ts:1\n.*top/);
  expect(await teleport('src/sums.ts:3')).toMatch(/^src\/sums\.ts:3\n.*return n/);
  expect(await teleport('a.b(c')).toMatch(/Mentions.*\n- src\/use\.ts:2/);
  expect(await teleport('nowhere')).toContain('No definition');
});

test.each(['/bughunter src', '/ultraplan a cache', '/plan a cache'])('%s cannot change a file', async (command) => {
  const stage = await openStage();
  stage.model.play([{ tool: 'write_file', input: { path: 'a.txt', content: 'a' } }]);
  await stage.claw(['-p', command, '--permission-mode', 'danger-full-access']);
  expect(stage.results()).toMatchObject([{ isError: true, text: expect.stringContaining('read-only') }]);
  expect(stage.exists('a.txt')).toBe(false);
});

test('/init has the model write the memory file, unless the mode is read-only', async () => {
  const stage = await openStage();
  expect((await stage.claw(['-p', '/init', '--permission-mode', 'read-only'])).exitCode).toBe(1);
  stage.model.play([{ tool: 'write_file', input: { path: 'AGENTS.md', content: 'Run make.' } }]);
  await stage.claw(['-p', '/init']);
  expect((await stage.claw(['-p', '/memory'])).stdout).toContain('AGENTS.md');
});
