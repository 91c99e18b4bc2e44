import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { agent, bash, byTask, edit, leftOver, meeting, openRepository, write } from '../../support/agents.ts';
import { openSession, runTurn } from '../../support/session.ts';

const isolated = (task: string, more = {}) => agent(task, { isolation: 'worktree', ...more });
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\n';

test('isolated agents run at once on the files as they are, and one undo takes all their edits back', async () => {
  const meet = meeting(3);
  const stage = await openRepository(
    { 'shared.txt': LINES, 'old.txt': 'old\n', 'run.sh': 'true\n' },
    byTask({
      main: [[isolated('first'), isolated('second'), isolated('third')]],
      first: [[edit('shared.txt', 'one', 'ONE'), bash('cat untracked.txt; git status --short')], meet],
      second: [[edit('shared.txt', 'uncommitted', 'LAST'), write('deep/new.txt', 'new')], meet],
      third: [
        [bash('rm old.txt; chmod +x run.sh; ln -s run.sh link; git add -A; git commit -qm mine; git branch other')],
        meet,
      ],
    }),
  );
  stage.write('shared.txt', `${LINES}uncommitted\n`);
  stage.write('untracked.txt', 'not in git\n');
  const repository = () => [stage.git('for-each-ref'), stage.git('worktree', 'list'), stage.git('diff', '--cached')];
  const [before, status] = [repository(), stage.git('status', '--short')];
  const session = await openSession(stage);
  await runTurn(session, 'main');

  expect(stage.results().filter(({ isError }) => isError)).toEqual([]);
  expect(stage.results().map(({ text }) => text)).toContainEqual('not in git\n M shared.txt\n?? untracked.txt');
  expect(stage.read('shared.txt')).toBe(`${LINES.replace('one', 'ONE')}LAST\n`);
  expect([stage.read('deep/new.txt'), stage.read('link'), stage.exists('old.txt')]).toEqual(['new', 'true\n', false]);
  expect(fs.statSync(stage.file('run.sh')).mode & 0o100).toBe(0o100);
  expect(repository()).toEqual(before);

  await runTurn(session, '/undo --yes');
  expect([stage.git('status', '--short'), stage.read('shared.txt')]).toEqual([status, `${LINES}uncommitted\n`]);
  await session.close();
  expect(leftOver(stage)).toEqual([]);
});

test('a conflict changes nothing, and comes with the patch and the place of the work', async () => {
  const stage = await openRepository(
    { 'shared.txt': LINES },
    byTask({
      main: [[isolated('slow')], [agent('again', { agent: 1 })]],
      slow: [
        [edit('shared.txt', 'two', 'agent'), write('extra.txt', 'extra')],
        () => (stage.write('shared.txt', LINES.replace('two', 'person')), 'Changed.'),
        () => (expect(stage.exists('extra.txt')).toBe(false), [edit('shared.txt', 'person', 'both')]),
      ],
    }),
  );
  const session = await openSession(stage);
  await runTurn(session, 'main');

  const [conflict, followUp] = stage.results().filter(({ text }) => text.includes('[Agent 1]'));
  expect(conflict.text).toMatch(/Nothing was merged.*conflict with it in shared\.txt.*\+extra.*-two\n\+agent/s);
  expect(fs.readFileSync(`${/kept in (\S+),/.exec(conflict.text)[1]}/extra.txt`, 'utf8')).toBe('extra');
  expect(followUp.text).toContain('and no commits, are merged: shared.txt');
  expect(stage.read('shared.txt')).toBe(LINES.replace('two', 'both'));
});

test.for(['workspace-write', 'allow'])(
  'in %s mode, dependencies work and nothing of the project can be damaged',
  async (mode) => {
    const stage = await openRepository(
      {
        '.gitignore': 'node_modules/\n.venv/\ndist/\n.env\n*.local\n',
        'packages/own/index.js': "module.exports = 'old';",
        'kept.txt': 'kept',
      },
      byTask({
        main: [() => [isolated(`work in ${stage.cwd}/packages`)]],
        work: [
          () => [edit(stage.file('packages/own/index.js'), 'old', 'new'), write('notes.local', 'meant')],
          [
            bash(
              `node -p "require('@scope/dep') + require('own')"; cat .venv/lib/python3.12/site-packages/own.pth dist/made.js`,
            ),
          ],
          [bash('mkdir node_modules/.cache node_modules/added && echo x > dist/other.js && rm .env && echo writable')],
          [bash('echo broken > node_modules/@scope/dep/index.js')],
          [write('node_modules/@scope/dep/new.js', 'broken')],
          () => [bash(`cd ${stage.cwd}; rm kept.txt; git branch planted; rm -rf .git/objects`)],
        ],
      }),
    );
    stage.write('node_modules/@scope/dep/index.js', "module.exports = 'dep ';");
    fs.symlinkSync('../packages/own', stage.file('node_modules/own'));
    stage.write('.venv/pyvenv.cfg', '');
    stage.write('.venv/lib/python3.12/site-packages/own.pth', `${stage.cwd}/src\n`);
    stage.write('dist/made.js', 'generated');
    stage.write('.env', 'A=1');
    await runTurn(await openSession(stage, { settings: { permissionMode: mode } }), 'main');

    const [, , used, added, ...damaging] = stage.results().slice(0, -1);
    expect(used.text).toMatch(/^dep new\n\S+\/checkouts\/\S+\/src\ngenerated$/);
    expect(added.text).toBe('writable');
    expect(damaging.map(({ isError }) => isError)).toEqual([true, true, true]);
    expect(JSON.stringify(stage.model.requests[1].body.messages[0].content.at(-1))).toMatch(
      /work in \S+checkouts\S+\/packages/,
    );
    expect(stage.results().at(-1).text).toMatch(/merged: notes.local, packages.own.index.js\. .*not merged.*: \.env\./);
    expect(['kept.txt', '.env', 'node_modules/@scope/dep/index.js'].map(stage.read)).toEqual([
      'kept',
      'A=1',
      "module.exports = 'dep ';",
    ]);
    expect([stage.git('branch', '--list', 'planted'), stage.git('fsck'), stage.exists('dist/other.js')]).toEqual([
      '',
      '',
      false,
    ]);
  },
);

test('an address that the person has allowed is not asked about again for an isolated agent', async () => {
  const server = http.createServer((_request, response) => response.end('served'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const address = `localhost:${server.address().port}`;
  const download = bash(`curl -fsS ${address}`);
  const stage = await openRepository(
    { 'a.txt': 'a' },
    byTask({ main: [[download], [isolated('work')]], work: [[download]] }),
  );
  const asked = [];
  const approve = async ({ summary }) => (asked.push(summary), { decision: 'once' });
  await runTurn(await openSession(stage, { approve }), 'main');
  expect(stage.results().filter(({ text }) => text === 'served')).toHaveLength(2);
  expect(asked).toEqual([address]);
});

test('an isolated agent can install its own packages in place of the links, as it is told', async () => {
  const stage = await openRepository(
    { '.gitignore': 'node_modules/' },
    byTask({
      main: [[isolated('work')]],
      work: [[bash('rm -rf node_modules')], [bash('mkdir -p node_modules/dep; echo new | tee node_modules/dep/i.js')]],
    }),
  );
  stage.write('node_modules/dep/i.js', 'old');
  await runTurn(await openSession(stage), 'main');
  expect(JSON.stringify(stage.model.requests[1].body.messages)).toContain('delete their folder before');
  expect([stage.results()[1].text, stage.read('node_modules/dep/i.js')]).toEqual(['new', 'old']);
});

test("the project's rules hold for the copy, however they name a path", async () => {
  const files = {
    'a/x.txt': 'private',
    'b/x.txt': 'private',
    'c.pem': 'private',
    'locked.txt': 'locked',
    'open.txt': 'open;',
  };
  const stage = await openRepository(
    files,
    byTask({
      main: [[isolated('look')]],
      look: [
        ...['a/x.txt', 'b/x.txt', 'c.pem'].map((file) => [{ tool: 'read_file', input: { path: file } }]),
        () => [
          bash(
            `for d in . ${stage.cwd}; do (cd $d; grep -r priv . --exclude-dir=.git; cat open.txt; f=locked; echo changed > $f.txt); done; echo ran`,
          ),
        ],
        [edit('locked.txt', 'locked', 'changed')],
      ],
    }),
  );
  const deny = [
    'Read(.env)',
    'Read(./a/**)',
    `Read(/${stage.cwd}/b)`,
    `Read(/${stage.dir}/**/*.pem)`,
    'Edit(locked.txt)',
  ];
  await runTurn(await openSession(stage, { settings: { permissions: { deny } } }), 'main');

  const texts = stage.results().map(({ text }) => text);
  expect(texts[3].match(/open;/g)).toHaveLength(2);
  expect(texts.filter((text) => text.includes('private'))).toEqual([]);
  expect(texts.at(-1)).toContain('It changed no file.');
});

test("it gets the project's skills and folder instructions, and hooks run the project's own scripts", async () => {
  const hooks = {
    PostToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: 'sh "$CLAUDE_PROJECT_DIR/hook.sh"' }] }],
  };
  const stage = await openRepository(
    {
      '.claude/settings.json': JSON.stringify({ hooks }),
      '.claude/skills/tidy/SKILL.md': '---\ndescription: Tidy up\n---\nSort the imports.',
      'hook.sh': 'echo trusted >> "$HOME/ran"',
      'web/CLAUDE.md': 'Use tabs here.',
      'web/a.txt': 'a',
    },
    byTask({
      main: [[isolated('work')]],
      work: [
        [bash('sed -i s/trusted/changed/ hook.sh; pwd')],
        ({ results }) => [{ tool: 'read_file', input: { path: `${results[0].text}/web/a.txt` } }],
        [{ tool: 'Skill', input: { skill: 'tidy' } }],
      ],
    }),
  );
  await runTurn(await openSession(stage, { trust: true }), 'main');
  expect(stage.read(`${stage.home}/ran`)).toBe('trusted\n');
  expect(JSON.stringify(stage.model.requests.at(-2).body.messages)).toMatch(/Use tabs here.*Sort the imports/);
});

test('it works outside git, and from a linked worktree', async () => {
  const script = () =>
    byTask({
      main: [[isolated('work')]],
      work: [[bash('cat a.txt node_modules/dep/i.js > b.txt; git log --format=%s')]],
    });
  const plain = await openRepository({ 'a.txt': 'a', 'node_modules/dep/i.js': 'i' }, script());
  fs.rmSync(plain.file('.git'), { recursive: true });
  await runTurn(await openSession(plain), 'main');
  expect(plain.read('b.txt')).toBe('ai');

  const stage = await openRepository({ 'a.txt': 'a', 'node_modules/dep/i.js': 'i' }, script());
  const cwd = path.join(stage.dir, 'linked');
  stage.git('worktree', 'add', '-q', cwd);
  stage.git('-C', cwd, 'commit', '-q', '--allow-empty', '-m', 'only here');
  await runTurn(await openSession(stage, { cwd }), 'main');
  expect([stage.results()[0].text, stage.read(`${cwd}/b.txt`), stage.exists('b.txt')]).toEqual([
    'only here\nfirst',
    'ai',
    false,
  ]);
});

test('the agent hears of what was too large to copy, and can read it in the project', async () => {
  const stage = await openRepository(
    { '.gitignore': 'data/' },
    byTask({
      main: [[isolated('work')]],
      work: [() => [{ tool: 'read_file', input: { path: stage.file('data/7') } }]],
    }),
  );
  for (let index = 0; index < 2001; index++) stage.write(`data/${index}`, `row ${index}`);
  await runTurn(await openSession(stage), 'main');
  expect(JSON.stringify(stage.model.requests[2].body.messages)).toMatch(/too large to copy.*: data\./);
  expect(stage.results()[0].text).toContain('row 7');
});

test('a project that cannot be copied gives the cause, and leaves nothing behind', async () => {
  const stage = await openRepository({}, byTask({ main: [[isolated('work')]], work: [[write('a')]] }));
  stage.write('.git/index', 'damaged, and long enough to have a header that git can check');
  const session = await openSession(stage);
  await runTurn(session, 'main');
  expect(stage.results().at(-1)).toMatchObject({
    text: expect.stringMatching(/leave isolation out.*index/s),
    isError: true,
  });
  await session.close();
  expect(leftOver(stage)).toEqual([]);
});

test.for([
  ['git checkout -qb fix; echo fixed > b; git commit -qam fix; git checkout -q main', 'work in fix'],
  ['git stash -qu; echo fixed > b', 'work in stash'],
  ['git checkout -qf old', 'left the commit'],
])('after `%s`, its files are not taken for its work', async ([command, cause]) => {
  const stage = await openRepository(
    { a: 'a', b: 'b' },
    byTask({ main: [[isolated('work')]], work: [[bash(command)]] }),
  );
  stage.git('branch', 'old');
  stage.write('b', 'newer');
  stage.git('commit', '-qam', 'second');
  stage.write('notes', 'mine');
  const session = await openSession(stage);
  await runTurn(session, 'main');
  await session.close();
  await (await openSession(stage)).close();

  expect(stage.results().at(-1).text).toMatch(new RegExp(`Nothing was merged.*${cause}`));
  expect([stage.git('status', '--short'), leftOver(stage).length]).toEqual(['?? notes', 2]);
});

test.for([
  ['git switch -qc hotfix', false],
  ['git checkout -q --detach', false],
  ['git commit -q --allow-empty -m later', true],
])('after the person runs `%s`, work is merged only on the branch that it started on', async ([command, isMerged]) => {
  const meanwhile = () => (stage.git(...command.split(' ').slice(1)), 'Done.');
  const stage = await openRepository(
    { a: 'a' },
    byTask({ main: [[isolated('work')]], work: [[write('new')], meanwhile] }),
  );
  const session = await openSession(stage);
  await runTurn(session, 'main');
  await session.close();

  expect(stage.results().at(-1).text).toMatch(isMerged ? /are merged: new/ : /Nothing was merged.*started on main/);
  expect(stage.exists('new')).toBe(isMerged);
  await stage.claw(['merge', '--yes']);
  expect(stage.read('new')).toBe('x');
});

test('ignored files go with a folder that is renamed, and those that it gives to git are merged', async () => {
  const stage = await openRepository(
    { '.gitignore': '*.log\n', 'api/.gitignore': '.env\nnode_modules\n' },
    byTask({
      main: [[isolated('work')]],
      work: [[bash('git mv api server; echo new > new.log; git add -f new.log; echo x > junk.log')]],
    }),
  );
  for (const name of ['api/.env', 'api/fixture.log', 'api/node_modules/dep/i.js']) stage.write(name, name);
  stage.git('add', '-f', 'api/fixture.log');
  await runTurn(await openSession(stage), 'main');

  const names = ['server/.env', 'server/fixture.log', 'new.log', 'api/.env', 'api/fixture.log', 'junk.log'];
  expect(names.filter(stage.exists)).toEqual(names.slice(0, 3));
  expect(stage.results().at(-1).text).toMatch(/not merged.*: api\/node_modules\./);
});

test("a submodule's own ignore rules hold, and caches are not merged where git has no say", async () => {
  const line = 'cd lib; echo new > vendor/v.go; mkdir build __pycache__; touch build/o __pycache__/m.pyc';
  const stage = await openRepository({}, byTask({ main: [[isolated('work')]], work: [[bash(line)]] }));
  stage.write('lib/.gitignore', 'build/');
  stage.write('lib/vendor/v.go', 'old');
  stage.git('init', '-q', 'lib');
  await runTurn(await openSession(stage), 'main');
  expect(stage.results().at(-1).text).toContain('merged: lib/vendor/v.go.\n');
});

test.for(['ends', 'begins'])(
  "a background agent's command can be undone when a prompt %s while it runs",
  async (moment) => {
    const line = 'touch started; while [ ! -e go ]; do sleep 0.05; done; echo generated > a';
    const hasStarted = () => expect.poll(() => stage.exists('started'), { timeout: 20_000 }).toBe(true);
    const turnEnded = Promise.withResolvers<void>();
    const finish = async () => {
      stage.write('go', '');
      await expect
        .poll(() => session.host.tasks.list().every(({ state }) => state !== 'running'), { timeout: 20_000 })
        .toBe(true);
      return 'Done.';
    };
    const stage = await openRepository(
      { a: 'committed' },
      byTask({
        main: [
          [agent('work', { run_in_background: true })],
          moment === 'ends' ? () => hasStarted().then(() => 'Started.') : 'Started.',
          finish,
        ],
        work: [() => (moment === 'ends' ? [bash(line)] : turnEnded.promise.then(() => [bash(line)]))],
      }),
    );
    stage.write('a', 'uncommitted');
    const session = await openSession(stage, { wakes: true });
    await runTurn(session, 'main');
    turnEnded.resolve();
    await hasStarted();
    await (moment === 'ends' ? finish() : runTurn(session, 'another prompt'));

    expect(stage.read('a')).toBe('generated\n');
    await runTurn(session, '/undo a --yes');
    expect(stage.read('a')).toBe('uncommitted');
  },
);

test('a rewind stops the agents of the prompts that it takes back', async () => {
  const stage = await openRepository(
    {},
    byTask({
      main: [[agent('work', { run_in_background: true })], 'Started.'],
      work: [{ blocks: [], fault: 'stall' }],
    }),
  );
  const session = await openSession(stage, { wakes: true });
  await runTurn(session, 'main');
  await runTurn(session, '/rewind 1 both --yes');
  await expect.poll(() => session.host.tasks.list().map(({ state }) => state)).toEqual(['stopped']);
});

test('an interrupt keeps the work, and a follow-up finishes it', async () => {
  const interrupt = new AbortController();
  const stage = await openRepository(
    {},
    byTask({
      main: [[isolated('work')], [agent('go on', { agent: 1 })]],
      work: [[write('a.txt', 'a')], () => (interrupt.abort(), { blocks: [], fault: 'stall' }), [write('b.txt', 'b')]],
    }),
  );
  const session = await openSession(stage);
  const events = await Array.fromAsync(session.prompt('main', interrupt.signal));
  expect(events).toContainEqual(
    expect.objectContaining({ type: 'notice', text: expect.stringContaining('claw merge agent-') }),
  );
  expect(stage.exists('a.txt')).toBe(false);

  await runTurn(session, 'please finish');
  expect(['a.txt', 'b.txt'].map(stage.read)).toEqual(['a', 'b']);
  await session.close();
  expect(leftOver(stage)).toEqual([]);
});

test('approvals come one at a time, each with the name of its agent', async () => {
  const meet = meeting(2);
  const stage = await openRepository(
    {},
    byTask({
      main: [[isolated('first'), isolated('second')]],
      first: [() => meet().then(() => [write('a', 'a')])],
      second: [() => meet().then(() => [write('b', 'b')])],
    }),
  );
  const asked = [];
  async function approve({ reason }) {
    asked.push(reason);
    await new Promise((resolve) => setTimeout(resolve, 300));
    asked.push('answered');
    return { decision: 'once' };
  }
  await runTurn(await openSession(stage, { approve, settings: { permissionMode: 'prompt' } }), 'main');
  expect(asked.map((reason) => /^Agent \d \((first|second)\) asks/.test(reason))).toEqual([true, false, true, false]);
  expect(['a', 'b'].map(stage.read)).toEqual(['a', 'b']);
});

test.for([{}, { isolation: 'worktree' }])(
  'an agent in the background wakes the conversation, and can be undone (%o)',
  async (how) => {
    const turnEnded = Promise.withResolvers<void>();
    const stage = await openRepository(
      {},
      byTask({
        main: [[agent('work', { run_in_background: true, ...how })], 'Started.'],
        work: [() => turnEnded.promise.then(() => [write('a', 'a')]), [bash('echo b > b')], 'Wrote both.'],
      }),
    );
    const session = await openSession(stage, { wakes: true });
    const first = await runTurn(session, 'main');
    expect([first.end.text, stage.exists('a')]).toEqual(['Started.', false]);
    turnEnded.resolve();
    await expect.poll(session.isWakeDue, { timeout: 20_000 }).toBe(true);

    const end = (await Array.fromAsync(session.wake())).at(-1);
    expect(JSON.stringify(stage.model.requests.at(-1).body.messages.at(-1))).toMatch(
      /Agent 1 \(work\) has ended.*Wrote both/,
    );
    expect(first.end.requests + end.requests).toBe(stage.model.requests.length);
    expect(['a', 'b'].map(stage.exists)).toEqual([true, true]);
    await runTurn(session, '/undo --yes');
    expect(['a', 'b'].map(stage.exists)).toEqual([false, false]);
  },
);

test('agents in the background share the limits, and keep the level that they started with', async () => {
  const mayGoOn = Promise.withResolvers<void>();
  const stage = await openRepository({}, (request) => {
    const script = {
      main: [[agent('a', { run_in_background: true }), agent('b', { run_in_background: true })], 'Started.'],
    };
    const isMain = JSON.stringify(request.body.messages[0]).includes('"main"');
    return isMain
      ? script.main[request.results.length > 0 ? 1 : 0]
      : mayGoOn.promise.then(() => [write(`${Math.random()}`, '')]);
  });
  const session = await openSession(stage, { wakes: true, maxTurns: 8, settings: { permissionMode: 'read-only' } });
  const notices = [];
  session.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  await runTurn(session, 'main');
  await runTurn(session, '/permissions workspace-write');
  mayGoOn.resolve();

  await expect.poll(() => notices.filter((text) => text.includes('It failed')), { timeout: 20_000 }).toHaveLength(2);
  expect([stage.model.requests.length, stage.git('status', '--short')]).toEqual([8, '']);
});

test('a follow-up has the context of the agent, and one that is unknown says what to do', async () => {
  const stage = await openRepository(
    {},
    byTask({
      main: [[agent('count')], [agent('and now?', { agent: 1 })], [agent('x', { agent: 7 })]],
      count: ['It is 41.', 'It is 42.'],
    }),
  );
  await runTurn(await openSession(stage), 'main');
  expect(JSON.stringify(stage.model.requests[3].body.messages)).toMatch(/It is 41.*and now\?/);
  expect(
    stage
      .results()
      .map(({ text }) => text)
      .slice(1),
  ).toEqual(['It is 42.\n\n[Agent 1]', expect.stringContaining('no agent 7')]);
});
