import fs from 'node:fs';
import { execaSync } from 'execa';
import { describe, expect, test } from 'vitest';
import { agent, byTask, edit, leftOver, openRepository } from '../support/agents.ts';
import { openChat, startChat } from '../support/chat.ts';
import { openStage } from '../support/stage.ts';
import { startTask } from '../support/tasks.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const LINES = Array.from({ length: 30 }, (_, at) => `line ${at + 1}\n`).join('');
const edited = (edits: Record<number, string>) => LINES.replaceAll(/line (\d+)/g, (line, at) => edits[at] ?? line);

/** A repository with the worktree `work`. `prepare` is a script that runs before the worktree is made. */
async function openWorktree(prepare = '') {
  const stage = await openStage();
  const sh = (script: string, cwd = stage.cwd) =>
    execaSync('bash', ['-ec', script], { cwd, env: stage.env, extendEnv: false }).stdout;
  stage.write('app.txt', LINES);
  sh(
    `echo old > old.txt; echo .env > .gitignore; echo node_modules >> .gitignore; git add .; git commit -qm Start; ${prepare}`,
  );
  const { stderr } = await stage.claw(['-p', 'Do the work', '-w', 'work']);
  expect(stderr).toContain('claw merge work');
  const [folder = ''] = fs.globSync(`${stage.home}/.claw/worktrees/*/work`);
  async function merge(...args: string[]) {
    const { exitCode, all } = await stage.claw(['merge', ...args], { all: true });
    return { exitCode, text: String(all) };
  }
  const status = () => stage.git('status', '--porcelain');
  return { ...stage, stage, folder, merge, status, here: sh, there: (script: string) => sh(script, folder) };
}

test('committed, uncommitted and untracked work is merged, what came here since stays, and an undo takes it back', async () => {
  const { here, there, merge, read, status, claw, git, folder } = await openWorktree();
  there(`sed -i 's/^line 2$/committed/' app.txt; git rm -q old.txt; git commit -qam Work
    sed -i 's/^line 9$/uncommitted/' app.txt; mkdir -p 'a b/é'; echo new > 'a b/é/$(x)'; ln -s app.txt link`);
  here(
    `sed -i 's/^line 20$/ours/' app.txt; echo > later; git add .; git commit -qm Later; sed -i 's/^line 25$/dirty/' app.txt`,
  );
  const before = status();

  expect(await merge()).toMatchObject({ exitCode: 1, text: expect.stringMatching(/\+committed[^]*add --yes/) });
  expect(status()).toBe(before);
  expect(await merge('--yes')).toMatchObject({
    exitCode: 0,
    text: expect.stringContaining('Merged 4 files from work'),
  });
  expect(read('link')).toBe(edited({ 2: 'committed', 9: 'uncommitted', 20: 'ours', 25: 'dirty' }));
  expect([read('a b/é/$(x)'), read('later')]).toEqual(['new\n', '\n']);
  expect((await merge('--yes')).text).toContain('nothing left to merge');

  expect((await claw(['undo', '--yes'])).stdout).toContain('Took back the merge of "work" (4 files)');
  expect(status()).toBe(before);
  expect((await merge('work', '--yes', '--remove')).text).toMatch(/Merged 4 files[^]*Removed the worktree work and/);
  expect([fs.existsSync(folder), git('branch', '--list', 'claw/*'), git('log', '-1', '--format=%s')]).toEqual([
    false,
    '',
    'Later',
  ]);
});

test('further work on merged lines and files is merged too, also after a commit or a rebase', async () => {
  const { here, there, merge, read, exists } = await openWorktree();
  there(`sed -i 's/^line 2$/first/' app.txt; echo > draft`);
  await merge('--yes');
  there(`sed -i s/first/second/ app.txt; rm draft`);
  expect((await merge('--yes')).exitCode).toBe(0);
  expect([read('app.txt'), exists('draft')]).toEqual([edited({ 2: 'second' }), false]);

  here(`sed -i s/second/polished/ app.txt; git commit -qam Merged`);
  there(`sed -i 's/^line 9$/third/' app.txt`);
  await merge('--yes');
  expect(read('app.txt')).toBe(edited({ 2: 'polished', 9: 'third' }));

  here('git commit -qam More');
  there('git reset -q --hard main');
  here('git revert --no-edit HEAD');
  expect((await merge('--yes')).text).toContain('nothing left to merge');
});

test('a merge that was undone does not count as merged once its lines have changed', async () => {
  const { here, there, merge, claw } = await openWorktree();
  there(`sed -i 's/^line 2$/theirs/' app.txt`);
  await merge('--yes');
  await claw(['undo', '--yes']);
  here(`sed -i 's/^line 2$/ours/' app.txt`);
  expect(await merge('--yes', '--remove')).toMatchObject({ exitCode: 1, text: expect.stringContaining('conflict') });
});

test('only its own work comes along to another branch', async () => {
  const { here, there, merge, status } = await openWorktree(
    'git switch -qc other; echo > other; git add .; git commit -qm Other',
  );
  there('echo > new; git add .; git commit -qm New');
  here('git switch -q main');
  await merge('--yes');
  expect(status()).toBe('?? new');
});

test('the settings and memory that claw carried over are no changes, and edits to them are', async () => {
  const { here, there, merge, read, status } = await openWorktree(
    `mkdir .claw; echo {} > .claw/settings.json; git add .; git commit -qm Settings
    echo '{"maxTurns":5}' > .claw/settings.json; seq 9 > CLAUDE.local.md; echo CLAUDE.md >> .git/info/exclude; echo > CLAUDE.md`,
  );
  here('git checkout -q .claw; sed -i 1d CLAUDE.local.md');
  expect((await merge('--yes')).text).toContain('nothing left to merge');
  there('echo 10 >> CLAUDE.local.md');
  expect((await merge('--yes', '--remove')).exitCode).toBe(0);
  expect([read('CLAUDE.local.md').split('\n').join(' '), status()]).toEqual([
    '2 3 4 5 6 7 8 9 10 ',
    '?? CLAUDE.local.md',
  ]);
});

test.for([
  ['autocrlf, with LF here', 'git config core.autocrlf true', '', '\n'],
  [
    'autocrlf, saved there with LF',
    'git config core.autocrlf true; rm app.txt; git checkout -q .',
    "sed -i 's/\\r//' app.txt",
    '\r\n',
  ],
  [
    'an attribute, saved there with CRLF',
    "echo '* text=auto' > .git/info/attributes",
    "sed -i 's/$/\\r/' app.txt",
    '\n',
  ],
  ['CRLF in the commit', "sed -i 's/$/\\r/' app.txt; git commit -qam CRLF", '', '\r\n'],
])('line endings are no change: %s', async ([, prepare, save, ending]) => {
  const { here, there, merge, read } = await openWorktree(prepare);
  there(`sed -i 's/^line 9/theirs/' app.txt; ${save}`);
  here(`sed -i 's/^line 20/ours/' app.txt`);
  expect((await merge('--yes')).exitCode).toBe(0);
  expect(read('app.txt')).toBe(edited({ 9: 'theirs', 20: 'ours' }).replaceAll('\n', ending));
});

test("the user's filters run, and no program of the repository or of a submodule does", async () => {
  const { here, there, merge, read, exists, dir } = await openWorktree(
    `git config --global filter.mine.smudge 'tr a-z A-Z'; git config --global filter.mine.clean 'tr A-Z a-z'
    printf 'app.txt filter=mine\\nold.txt filter=theirs diff=theirs\\n' > .gitattributes; git add .; git commit -qm Filters
    rm app.txt; git checkout -q .`,
  );
  const ran = `touch ${dir}/ran; cat`;
  there(`sed -i 's/^LINE 9/THEIRS/' app.txt; echo new > old.txt
    git init -q sub; cd sub; echo '* filter=sub' > .gitattributes; git add .; git commit -qm Sub; cd ..; git add sub 2>&1
    git -C sub config filter.sub.clean '${ran}'; touch -d tomorrow sub/.gitattributes`);
  here(`sed -i 's/^LINE 20/OURS/' app.txt
    for key in filter.theirs.clean filter.theirs.smudge diff.theirs.textconv diff.external core.fsmonitor; do git config $key '${ran}'; done
    for hook in post-checkout post-index-change reference-transaction; do echo '${ran}' > .git/hooks/$hook; done; chmod +x .git/hooks/*`);
  expect((await merge('--yes')).text).toContain('sub (a submodule)');
  expect([read('app.txt'), read('old.txt')]).toEqual([edited({ 9: 'theirs', 20: 'ours' }).toUpperCase(), 'new\n']);
  expect((await merge('--discard', '--yes')).exitCode).toBe(0);
  expect(exists(`${dir}/ran`)).toBe(false);
});

test('a mode is merged bit by bit, and a file that git was told not to look at is merged', async () => {
  const { here, there, merge, read, file } = await openWorktree();
  there('chmod +x app.txt; git update-index --assume-unchanged old.txt; echo new > old.txt');
  here('chmod 664 app.txt');
  await merge('--yes');
  expect([fs.statSync(file('app.txt')).mode & 0o777, read('old.txt')]).toEqual([0o775, 'new\n']);
});

describe('a conflict', () => {
  async function openConflict() {
    const repository = await openWorktree();
    repository.there(`sed -i 's/^line 2$/theirs/; s/^line 9$/clean/' app.txt; echo > new`);
    repository.here(`sed -i 's/^line 2$/ours/' app.txt`);
    return repository;
  }

  test('changes nothing, and skipping it keeps the worktree', async () => {
    const { merge, status, folder } = await openConflict();
    expect(await merge('--yes')).toMatchObject({
      exitCode: 1,
      text: expect.stringMatching(/\+theirs[^]*--mark-conflicts/),
    });
    expect(status()).toBe(' M app.txt');
    expect(await merge('--yes', '--skip-conflicts', '--remove')).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining('lost if work is removed:\n- app.txt\n'),
    });
    expect([status(), fs.existsSync(folder)]).toEqual([' M app.txt\n?? new', true]);
  });

  test('that was marked and then given up is named before a removal', async () => {
    const { merge, read, write } = await openConflict();
    const ours = read('app.txt');
    await merge('--yes', '--mark-conflicts');
    write('app.txt', ours);
    expect(await merge('--yes', '--remove')).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining('- app.txt ('),
    });
  });

  test('can be marked, and once it is resolved nothing is left', async () => {
    const { merge, read, write, folder } = await openConflict();
    expect((await merge('--yes', '--mark-conflicts', '--remove')).exitCode).toBe(1);
    expect(read('app.txt')).toBe(edited({ 2: '<<<<<<< here\nours\n=======\ntheirs\n>>>>>>> work', 9: 'clean' }));
    write('app.txt', edited({ 2: 'both', 9: 'clean' }));
    expect((await merge('--yes', '--remove')).exitCode).toBe(0);
    expect([read('app.txt'), fs.existsSync(folder)]).toEqual([edited({ 2: 'both', 9: 'clean' }), false]);
  });
});

describe('removal', () => {
  test.each([
    ['was discarded, and its lines changed again', `git checkout -q app.txt; sed -i 's/^line 2$/ours/' app.txt`, ''],
    ['was reverted, and a later one was not', 'git commit -qam Merged', 'git revert --no-edit HEAD~'],
  ])('names work whose merge %s', async (_, between, afterwards) => {
    const { here, there, merge, folder } = await openWorktree();
    there(`sed -i 's/^line 2$/first/' app.txt`);
    await merge('--yes');
    here(between);
    if (afterwards) {
      there(`sed -i 's/^line 20$/second/' app.txt`);
      await merge('--yes');
      here(`git commit -qam More; ${afterwards}`);
    }
    expect(await merge('--yes', '--remove')).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining('- app.txt (merged earlier, but reverted or changed here since)'),
    });
    expect(fs.existsSync(folder)).toBe(true);
  });

  test('needs no yes when only other lines of a merged file have changed', async () => {
    const { here, there, merge } = await openWorktree();
    there(`sed -i 's/^line 2$/theirs/' app.txt`);
    await merge('--yes');
    here(`sed -i 's/^line 20$/ours/' app.txt`);
    expect((await merge('--yes', '--remove')).text).toContain('Removed the worktree');
  });

  test('names what a merge does not bring, and needs --discard and a yes for it', async () => {
    const { there, merge, folder } = await openWorktree();
    there(
      `echo KEY > .env; git init -q nested; mkdir node_modules; touch node_modules/a $'\\xff'; truncate -s 200M huge`,
    );
    const { exitCode, text } = await merge('--yes', '--remove');
    expect(exitCode).toBe(1);
    for (const line of ['.env (ignored', 'nested/ (a repository', 'not UTF-8', 'huge (over 128 MB)'])
      expect(text).toContain(line);
    expect(text).not.toContain('node_modules');
    expect(await merge('--discard')).toMatchObject({ exitCode: 1, text: expect.stringContaining('.env') });
    expect(fs.existsSync(folder)).toBe(true);
    expect((await merge('--discard', '--yes')).exitCode).toBe(0);
    expect(fs.existsSync(folder)).toBe(false);
  });

  test('needs no yes for an ignored file that is the same here', async () => {
    const { here, there, merge } = await openWorktree();
    for (const run of [here, there]) run('echo KEY > .env');
    expect((await merge('--yes', '--remove')).text).toContain('Removed the worktree');
  });

  test('keeps a branch with commits that were not checked out', async () => {
    const { there, merge, git } = await openWorktree();
    there('echo > new; git add .; git commit -qm New; git switch -q --detach HEAD~');
    expect((await merge('--yes', '--remove')).text).toContain('The branch claw/work stays');
    expect(git('log', '-1', '--format=%s', 'claw/work')).toBe('New');
    expect((await merge('work')).text).toContain('git merge claw/work');
  });

  test('waits for a conversation that is open there', async () => {
    const { stage, merge } = await openWorktree();
    await openChat(stage, { args: ['--resume', 'work'] });
    expect(await merge('--discard', '--yes')).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining('open there'),
    });
  });

  test('by hand leaves no record that would count against a new worktree of that name', async () => {
    const { here, there, merge, claw, folder, read } = await openWorktree();
    there('echo new > old.txt');
    await merge('--yes');
    here(`git worktree remove --force ${folder}; git branch -D claw/work`);
    await claw(['-p', 'Again', '-w', 'work']);
    await merge('--yes');
    expect(read('old.txt')).toBe('new\n');
  });
});

describe('in a terminal', () => {
  async function openReview() {
    const repository = await openWorktree();
    repository.there(`sed -i 's/^line 2$/good/; s/^line 20$/bad/' app.txt; echo > new`);
    const screen = startChat(repository.stage, { args: ['merge'] });
    await screen.asks('Merge work (2 files)?');
    return { ...repository, screen };
  }

  test('a hunk is rejected, is named before a removal, and is offered again', async () => {
    const { screen, read, there, merge } = await openReview();
    screen.type(`l${KEYS.down} `);
    await screen.sees('partly app.txt');
    screen.type(KEYS.enter);
    await screen.sees('and lose this for good?');
    expect(screen.text()).toMatch(/Merged 1 file and part of 1 file[^]*lost if work is removed:\n- app.txt/);
    screen.send('no');
    expect(await screen.exited).toBe(0);
    expect(read('app.txt')).toBe(edited({ 2: 'good' }));
    there('sed -i s/good/better/ app.txt');
    expect((await merge('--diff')).text).toMatch(/-good\n\+better[^]*-line 20\n\+bad/);
  });

  test('all is merged and removed with two answers', async () => {
    const { screen, read, folder } = await openReview();
    screen.type(KEYS.enter);
    await screen.sees('Remove the worktree work and its branch?');
    screen.send('y');
    expect(await screen.exited).toBe(0);
    expect([read('app.txt'), fs.existsSync(folder)]).toEqual([edited({ 2: 'good', 20: 'bad' }), false]);
  });

  test('work that comes while the question is open is not removed', async () => {
    const { screen, there, folder } = await openReview();
    screen.type(KEYS.enter);
    await screen.sees('Remove the worktree');
    there('echo > late');
    screen.send('y');
    await screen.sees('It has just changed');
    expect(fs.existsSync(`${folder}/late`)).toBe(true);
  });

  test.for([KEYS.escape, KEYS.ctrl('c'), `no${KEYS.enter}`])('%j changes nothing', async (keys) => {
    const { screen, status } = await openReview();
    screen.type(keys);
    expect(await screen.exited).toBe(0);
    expect([screen.text(), status()]).toEqual(['Nothing was changed.', '']);
  });
});

test('a task goes by its id or its worktree, and is not merged while it runs', async () => {
  const { stage, model, claw, merge, there, exists } = await openWorktree();
  model.play(() => new Promise(() => {}));
  const task = await startTask(stage, 'Wait here', '-w', 'work');
  await expect.poll(async () => (await claw(['logs', 'work'])).stdout, { timeout: 20_000 }).toContain('> Wait here');
  there('echo > new');
  for (const flag of ['--remove', '--discard'])
    expect(await merge(task.id, '--yes', flag)).toMatchObject({
      exitCode: 1,
      text: expect.stringContaining('still at work'),
    });
  expect((await claw(['stop', 'work'])).stdout).toMatch(new RegExp(`Stopped ${task.id}[^]*claw merge work`));
  const chat = startChat(stage, { args: ['attach', 'work'] });
  await chat.sees('Wait here');
  await chat.kill('SIGTERM');
  await claw(['stop', 'work']);
  await merge(task.id.slice(0, 4), '--yes');
  expect(exists('new')).toBe(true);
});

test('several are listed, and what cannot be merged is explained', async () => {
  const { claw, merge, there, folder } = await openWorktree();
  there('echo > new');
  await claw(['-p', 'Fix the login', '-w', 'fix/login']);
  expect(await merge('--yes')).toMatchObject({
    exitCode: 2,
    text: expect.stringMatching(/fix\/login +0 files +Fix the login\nwork +1 file +Do the work/),
  });
  expect((await merge('claw/fix/login', '--yes')).text).toContain('nothing left to merge');
  expect((await merge('nope')).text).toContain('There is no worktree "nope"');
  expect((await claw(['merge', 'work'], { cwd: folder })).stderr).toContain('This is the worktree work');
  expect((await claw(['logs', 'work'])).stderr).toContain('claw --resume work');
  there('for n in 1 2 3 4 5; do truncate -s 120M $n; done');
  expect((await merge('work', '--yes')).text).toContain('over 50,000 files or 512 MB');
});

test("a worktree's conversations are listed, and resumed there by its name or their id", async () => {
  const { claw, model, folder, exists } = await openWorktree();
  await claw(['-p', 'At home']);
  expect((await claw(['sessions'])).stdout).toMatch(/Worktree.*\n.* {8}At home\n.* work +Do the work/);
  const [own, { id, worktree }] = JSON.parse(String((await claw(['sessions', '--json'])).stdout));
  expect([own.worktree, worktree]).toEqual([undefined, 'work']);
  for (const [reference, prompt, place] of [
    ['work', 'Do the work', folder],
    [id.slice(0, 8), 'Do the work', folder],
    [own.id, 'At home', '.'],
  ]) {
    model.play([{ tool: 'write_file', input: { path: reference, content: '' } }]);
    await claw(['-p', 'Go on', '--resume', reference]);
    expect(JSON.stringify(model.requests.at(-1)!.body.messages)).toContain(prompt);
    expect(exists(`${place}/${reference}`)).toBe(true);
  }
});

test("a subagent's checkout that met a conflict is listed, merged and removed", async () => {
  const main = [['one', 'two'].map((task) => agent(task, { isolation: 'worktree' }))];
  const [one, two] = ['one', 'two'].map((text) => [[edit('a.txt', 'old', text)]]);
  const stage = await openRepository({ 'a.txt': 'old\n' }, byTask({ main, one, two }));
  await stage.claw(['-p', 'main']);
  const [, name = ''] =
    /^(\S+) +1 file, in conflict/m.exec(String((await stage.claw(['merge', '--list'])).stdout)) ?? [];
  expect(JSON.stringify(stage.results())).toContain(`claw merge ${name}`);
  await stage.claw(['merge', name, '--yes', '--mark-conflicts']);
  expect(stage.read('a.txt')).toMatch(/^<{7} here\n(one\n={7}\ntwo|two\n={7}\none)\n>{7} /);
  stage.write('a.txt', 'both\n');
  expect((await stage.claw(['merge', '--yes', '--remove'])).stdout).toContain(
    `Removed the checkout of the subagent ${name}`,
  );
  expect([stage.read('a.txt'), leftOver(stage)]).toEqual(['both\n', []]);
});
