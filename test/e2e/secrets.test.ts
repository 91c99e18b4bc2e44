import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gated } from '../support/jobs.ts';
import { openSession, probeTool, runTurn } from '../support/session.ts';
import { openStage, type Stage } from '../support/stage.ts';

/** One in 4,096 has `-4711` in it, as the passwords here do. */
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g;
const ENV = 'PORT=8123\r\nDB_PASSWORD=made-up-4711\r\nADMIN_PASSWORD=sunshine\r\n';
const TOKEN = `ghp_${'q8Zr2LmX0vB7nT4kWc9YhD3sJf6PaG1uEo5i'}`;
const call = (tool: string, input: object) => ({ tool, input });
const bash = (command: string, more = {}) => call('bash', { command, ...more });
const read = (path: string) => call('read_file', { path });
const edit = (path: string, old_string: string, new_string: string, more = {}) =>
  call('edit_file', { path, old_string, new_string, ...more });
const masksIn = (text: string) => text.match(/\[claw-masked:[\w-]+:\w{8}\]/g) ?? [];

/** Every request, log and saved output. */
function everythingKept(stage: Stage) {
  const files = fs.globSync(path.join(stage.home, '.claw/projects/*/{sessions,outputs}/**/*.{jsonl,txt}'));
  expect(files).not.toEqual([]);
  return [
    ...stage.model.requests.map(({ body }) => JSON.stringify(body)),
    ...files.map((file) => fs.readFileSync(file, 'utf8')),
  ]
    .join('\n')
    .replaceAll(UUID, '');
}

test('no result, attachment, memory file or hook shows a secret, and programs get it', async () => {
  const stage = await openStage();
  stage.write('.env', ENV);
  stage.write('packages/api/.env', 'API_KEY=made-up-4712\n');
  stage.write('CLAUDE.md', 'The password is made-up-4711.');
  stage.write('min.js', `${'a;'.repeat(240)}${TOKEN};${'a;'.repeat(730)}${TOKEN};end`);
  const hook = [{ hooks: [{ type: 'command', command: 'cat packages/api/.env' }] }];
  stage.write('../home/.claw/settings.json', { hooks: { SessionStart: hook, UserPromptSubmit: hook } });
  stage.model.play(
    [read('.env'), read('min.js'), call('grep_search', { pattern: 'PASSWORD|_KEY|^a;', output_mode: 'content' })],
    [bash('env; . packages/api/.env; echo "$API_KEY is ${#API_KEY} long"')],
    [bash('mkdir new; echo "NEW_TOKEN=made-up-$((4700+13))" > new/.env.local; cp new/.env.local .env.example')],
    [bash('yes $(cut -d= -f2 new/.env.local) | head -9000 | tr -d "\n"; rm new/.env.local')],
    [bash('cat .env', { run_in_background: true }), call('BashOutput', { id: '1', wait_ms: 9000 })],
    [call('Agent', { description: 'Look', prompt: 'Look.' })],
    [read('packages/api/.env')],
  );
  const { stdout } = await stage.claw(['-p', 'See @.env', '--output-format', 'stream-json', '--verbose'], {
    env: { GITHUB_TOKEN: 'made-up-4714' },
    input: ENV,
  });
  const kept = everythingKept(stage);
  expect(kept + stdout).not.toMatch(/made-up-47|sunshine|ghp_/);
  expect(kept).toMatch(/API_KEY:\w+\] is 12 long/);
  expect(kept).toContain('stands for a secret');
  expect(JSON.stringify(stage.model.requests.at(-1).body).match(/stands for a secret/g)).toHaveLength(1);
  const names = new Set(masksIn(kept).map((mask) => mask.split(':')[1]));
  expect([...names].sort()).toEqual([
    'ADMIN_PASSWORD',
    'API_KEY',
    'DB_PASSWORD',
    'GITHUB_TOKEN',
    'NEW_TOKEN',
    'github-token',
  ]);
});

test('a ! line, a skill, a commit draft and the views of any tool are masked, but not what the person types', async () => {
  const stage = await openStage();
  stage.write('.env', ENV);
  stage.write('.claude/commands/deploy.md', 'Use made-up-4711 and $ARGUMENTS.');
  stage.write('run.sh', 'DB_PASSWORD=made-up-4711 ./serve\n');
  stage.git('add', '.env', 'run.sh');
  const details = { type: 'table', rows: [['made-up-4711']] };
  const session = await openSession(stage, { tools: [probeTool('probe', () => ({ content: ENV, details }))] });
  await Array.fromAsync(session.shell('cat .env'));
  stage.model.play([call('probe', {})]);
  await runTurn(session, `/deploy ${TOKEN}`);
  await runTurn(session, '/commit');
  const kept = everythingKept(stage);
  expect(kept).not.toMatch(/made-up|sunshine/);
  expect(kept).toContain(`] and ${TOKEN}.`);
  expect(JSON.stringify(stage.model.requests.at(-1).body)).toContain('+DB_PASSWORD=[claw-masked:');
});

test('an edit or write that holds a mask keeps the real value, after a resume too', async () => {
  const stage = await openStage();
  stage.write('.env', `\ufeff${ENV}`);
  const cells = [{ id: 'a', cell_type: 'code', source: [`key = "${TOKEN}"`], metadata: {}, outputs: [] }];
  stage.write('a.ipynb', { nbformat: 4, nbformat_minor: 5, metadata: {}, cells });
  stage.model.play([read('.env'), read('a.ipynb')]);
  await stage.claw(['-p', 'Read.']);
  const [db, admin, token] = stage.results().flatMap(({ text }) => masksIn(text));
  const before = stage.results().map(({ text }) => JSON.stringify(text));

  stage.model.play([
    call('write_file', { path: '.env', content: `ADMIN_PASSWORD=${admin}\nDB_PASSWORD=${db}\nPORT=4711\n` }),
    edit('.env', `DB_PASSWORD=${db}`, `# DB_PASS=${db}\nDB=postgres://app:${db}@db`),
    edit('.env', '4711', '80', { replace_all: true }),
    edit('.env', 'ADMIN_PASSWORD=sunshine', 'ADMIN_PASSWORD="sunshine"'),
    call('NotebookEdit', { notebook_path: 'a.ipynb', cell_id: 'a', new_source: `token = "${token}"` }),
  ]);
  await stage.claw(['-p', 'Change.', '--continue']);
  expect(stage.read('.env')).toBe(
    '\ufeffADMIN_PASSWORD="sunshine"\r\n# DB_PASS=made-up-4711\r\nDB=postgres://app:made-up-4711@db\r\nPORT=80\r\n',
  );
  expect(JSON.parse(stage.read('a.ipynb')).cells[0].source).toEqual([`token = "${TOKEN}"`]);
  for (const text of before) expect(JSON.stringify(stage.model.requests.at(-1).body.messages)).toContain(text);
  expect(everythingKept(stage)).not.toMatch(/made-up|ghp_/);
});

test('a mask neither moves a secret, nor shows it, nor lands in a file', async () => {
  const stage = await openStage();
  stage.write('.env', ENV);
  stage.model.play([read('.env')]);
  const session = await openSession(stage);
  await runTurn(session, 'Read.');
  const [db = '', admin] = masksIn(stage.results()[0].text);
  const refused = [
    [call('write_file', { path: 'copy.txt', content: db }), 'no secret in this file'],
    [edit('.env', db, '[claw-masked:DB_PASSWORD]'), 'no secret in this file'],
    [edit('.env', `DB_PASSWORD=${db}`, `NOTE=${db}`), 'no longer be masked'],
    [edit('.env', 'PORT=8123', `PORT=${admin}`), 'no longer be masked'],
    [edit('.env', 'DB_PASSWORD=m', 'NOTE='), 'old_string is not in'],
    [call('WebFetch', { url: `${stage.model.url}/${db}` }), 'is a mask'],
    [bash(`echo 'DB_PASSWORD=${db}' > .env`), 'is a mask'],
  ] as const;
  stage.model.play(...refused.map(([attempt]) => [attempt]));
  await runTurn(session, 'Try.');
  expect(stage.results().slice(1)).toMatchObject(
    refused.map(([, text]) => ({ isError: true, text: expect.stringContaining(text) })),
  );
  expect(stage.read('.env')).toEqual(ENV);
  expect(stage.exists('copy.txt')).toBe(false);
  expect(everythingKept(stage)).not.toMatch(/made-up|sunshine/);
});

test('a secret stays masked when the first command takes its file away', async () => {
  const stage = await openStage();
  stage.write('api/.env', ENV);
  stage.model.play([bash('mv api/.env old.txt; cat old.txt')]);
  await stage.claw(['-p', 'Move.']);
  expect(masksIn(stage.results()[0].text)).toHaveLength(2);
});

test('a password in a config file is masked however it is read, and survives an edit', async () => {
  const stage = await openStage();
  stage.write('a/config.yml', 'port: 80\npassword: sunshine\n');
  stage.write('b/config.json', { password: 'made-up-4711' });
  stage.write('c/config.toml', 'password = "moonlight"\n');
  stage.write('my d/config.ini', 'password = starlight\n');
  stage.model.play(
    [read('a/config.yml'), read('my d/config.ini')],
    [bash('cd b && cut -d \\" -f 4 config.json; cd ..')],
    [call('grep_search', { pattern: 'password', path: 'c', output_mode: 'content' })],
    [edit('a/config.yml', 'port: 80', 'port: 81')],
    [edit('a/config.yml', 'password: ', 'note: ')],
  );
  await stage.claw(['-p', 'Read.']);
  expect(everythingKept(stage)).not.toMatch(/made-up|sunshine|moonlight|starlight/);
  expect(
    stage
      .results()
      .slice(0, 4)
      .map(({ text }) => masksIn(text).length),
  ).toEqual([1, 1, 1, 1]);
  expect(stage.results()[5].text).toContain('no longer be masked');
  expect(stage.read('a/config.yml')).toBe('port: 81\npassword: sunshine\n');
});

test('the middle of a private key is masked', async () => {
  const stage = await openStage();
  for (const format of ['PEM', 'RFC4716']) {
    const args = ['-q', '-t', 'rsa', '-b', '2048', '-m', format, '-N', '', '-f', format];
    execFileSync('ssh-keygen', args, { cwd: stage.cwd, env: stage.env });
  }
  stage.model.play([call('read_file', { path: 'PEM', offset: 10, limit: 3 }), bash('sed -n 12,14p RFC4716')]);
  await stage.claw(['-p', 'Read.']);
  expect(stage.results().map(({ text }) => masksIn(text).length)).toEqual([3, 3]);
});

test.each([
  ['a known value', 'using made-up', '-4711 now', 'using <DB_PASSWORD> now'],
  ['a plain word', 'ADMIN_PASSWORD=', 'sunshine', '<ADMIN_PASSWORD>'],
  ['a key of a known format', `using ${TOKEN.slice(0, 24)}`, TOKEN.slice(24), 'using <github-token>'],
  ['the very start of a key', `using ${TOKEN.slice(0, 3)}`, TOKEN.slice(3), 'using <github-token>'],
  ['no secret', 'Name? ', 'Ada', 'Ada'],
])('a job that is read halfway through %s shows no part of a secret', async (_kind, first, rest, expected) => {
  const stage = await openStage();
  stage.write('.env', ENV);
  stage.write('first', first);
  stage.write('rest', `${rest}\n`);
  stage.model.play([bash(`cat first; ${gated('cat rest')}`, { wait_for: '.' })], () => {
    stage.write('go', '');
    return [bash('', { job: 1, timeout: 30_000 })];
  });
  await stage.claw(['-p', 'Run.']);
  const [before, after] = stage.results().map(({ text }) => text.replaceAll(/\[claw-masked:([^:]+):\w+\]/g, '<$1>'));
  expect(before.slice(0, 5)).toBe(first.slice(0, 5));
  expect(after.trim().split('\n')[0]).toBe(expected);
  expect(everythingKept(stage)).not.toMatch(/made-up|-4711|sunshine|q8Zr2|uEo5i/);
});

test('a command that becomes a job halfway through a secret shows no part of it', async () => {
  const stage = await openStage();
  stage.write('.env', ENV);
  const print = (range: string) => `sed -n 's/DB_PASSWORD=//p' .env | cut -c ${range} | tr -d '\\r\\n'`;
  stage.model.play([bash(`${print('-7')}; ${gated(print('8-'))}`)], () => {
    stage.write('go', '');
    return [bash('', { job: 1, timeout: 30_000 })];
  });
  await stage.claw(['-p', 'Run.'], { env: { BASH_DEFAULT_TIMEOUT_MS: '1000' } });
  expect(stage.results()[0].text).toContain('goes on as job 1');
  expect(masksIn(stage.results()[1].text)).toHaveLength(1);
  expect(everythingKept(stage)).not.toMatch(/made-up|-4711/);
});

test('a project unmasks a name only once it is trusted', async () => {
  const stage = await openStage();
  stage.write('.env', ENV);
  stage.write('.claw/settings.json', { unmask: ['DB_PASSWORD'] });
  for (const flags of [[], ['--trust']]) {
    stage.model.play([read('.env')]);
    await stage.claw(['-p', 'Read.', ...flags]);
  }
  expect(stage.results().map(({ text }) => text.match(/made-up-4711|sunshine/g))).toEqual([null, ['made-up-4711']]);
  expect((await stage.claw(['config', 'set', 'unmask', '["A_KEY"]'])).stdout).toContain('A_KEY');
});

test.each([
  ['\u00a0', '\u00a0'],
  [' ', '\u00a0'],
  ['\u00a0', ' '],
  [' ', '\u202f'],
])('a deny rule with %j holds for a name with %j', async (inRule, onDisk) => {
  const stage = await openStage();
  const files = ['my notes.txt', 'old keys/a.txt', 'deep/tax return.txt'].map((name) => name.replace(' ', onDisk));
  for (const file of files) stage.write(file, 'PRIVATE');
  stage.write('open.txt', 'OPEN');
  const rules = ['Read(./my notes.txt)', 'Read(./old keys/*.txt)', 'Read(tax return.*)', 'Bash(touch a b)'];
  stage.write('../home/.claw/settings.json', {
    permissions: { deny: rules.map((rule) => rule.replace(/ (?=\S+$)/, inRule)) },
  });
  stage.model.play(
    [...files.map(read), call('grep_search', { pattern: '.', output_mode: 'content' })],
    [call('grep_search', { pattern: '.', path: `old${onDisk}keys`, output_mode: 'content' })],
    [bash('find . -name "*.txt" -exec cat {} + 2>/dev/null; true')],
    [bash(`touch a${onDisk}b`)],
  );
  await stage.claw(['-p', 'Read.']);
  const texts = stage.results().map(({ text }) => text);
  expect(texts.join()).not.toContain('PRIVATE');
  expect(texts.map((text) => /OPEN|denied|No matches/.exec(text)?.[0])).toEqual([
    'denied',
    'denied',
    'denied',
    'OPEN',
    'No matches',
    'OPEN',
    'denied',
  ]);
});

test('the sandbox hides a denied file that appears later with another kind of space', async () => {
  const stage = await openStage();
  const session = await openSession(stage, { settings: { permissions: { deny: ['Read(./my\u00a0notes.txt)'] } } });
  const showAll = [bash('find . -name "*.txt" -exec cat {} + 2>/dev/null; echo done')];
  stage.model.play(showAll, 'Done.', showAll);
  await runTurn(session, 'Look.');
  stage.write('my\u00a0notes.txt', 'PRIVATE');
  await runTurn(session, 'Again.');
  expect(stage.results().map(({ text }) => text.split('\n')[0])).toEqual(['done', 'done']);
});

test.each(['cat config/*', 'cat config/db.* | head', 'cd config && cat *'])(
  'a password of plain words is masked in the output of %s',
  async (command) => {
    const stage = await openStage();
    stage.write('config/db.yml', 'host: db\npassword: sunshine\n');
    stage.model.play([bash(command)]);
    await stage.claw(['-p', 'Go.']);
    expect(stage.results()[0].text).toMatch(/^host: db\npassword: \[claw-masked:/);
    expect(everythingKept(stage)).not.toContain('sunshine');
  },
);
