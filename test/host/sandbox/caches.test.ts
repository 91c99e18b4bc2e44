import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openShell } from '../../support/shell.ts';
import { scratchDir } from '../../support/stage.ts';

/** Processes whose bubblewrap refuses the arguments that match a pattern. */
function openRefusing(pattern, dir = scratchDir()) {
  const opened = openShell({ dir, env: { PATH: `${dir}/bin:${process.env.PATH}` } });
  const script = `#!/bin/sh\ncase "$*" in ${pattern}) echo Unknown option --overlay-src >&2; exit 1;; esac\nPATH=\${PATH#*:} exec bwrap "$@"`;
  opened.write('../bin/bwrap', script, 0o755);
  return opened;
}

describe.each([
  ['the installed bubblewrap', 'never'],
  ['a bubblewrap that has no overlays', '*--overlay-src*'],
])('with %s', (_name, refused) => {
  test("a command uses the person's caches, and its changes reach only the project's later commands", async () => {
    const { confined, processes, policy, dir, home, write, read } = openRefusing(refused);
    for (const name of ['.cargo/registry/a', '.cache/tool/a', '.cache/tool/b']) write(`${home}/${name}`, 'mine\n');
    write(`${home}/.cargo/credentials.toml`, 'SECRET');
    policy.hiddenPaths.push(`${home}/.cargo/credentials.toml`);
    const change = 'cd ~; echo more | tee -a .cargo/registry/a .cache/tool/a >/dev/null; rm .cache/tool/b; id -u';
    expect((await confined(change)).output).toBe(`${process.getuid()}\n`);
    expect(
      (await confined('grep -rs SECRET ~; umount ~/.cargo 2>/dev/null; grep CapEff /proc/self/status')).output,
    ).toMatch(/^CapEff:\s0+\n$/);
    await processes.close();
    expect(['.cargo/registry/a', '.cache/tool/a', '.cache/tool/b'].map((name) => read(`${home}/${name}`))).toEqual(
      Array(3).fill('mine\n'),
    );
    const show = 'cat ~/.cargo/registry/a; ls ~/.cache/tool';
    const [next, beside] = [openRefusing(refused, dir), openRefusing(refused, dir)];
    expect((await next.confined(show)).output).toBe('mine\nmore\na\n');
    expect((await beside.confined(show)).output).toBe('mine\nmore\na\n');
  });

  test('what a running sandbox has downloaded is there for another and for a read-only one, which changes nothing', async () => {
    const { confined, run, policy, dir, home, write, exists } = openRefusing(refused);
    write(`${home}/go/pkg/mod/mine`, '');
    write(`${home}/go/pkg/token`, 'SECRET');
    policy.hiddenPaths.push(`${home}/go/pkg/token`);
    await confined('touch ~/go/pkg/mod/added');
    const beside = openRefusing(refused, dir);
    expect((await beside.confined('cd ~/go/pkg/mod; touch beside; ls')).output).toBe('added\nbeside\nmine\n');
    const review = await run('grep -rs SECRET ~; cd ~/go/pkg/mod; ls; touch planted', 'read-only');
    expect(review.output).toMatch(/^added\nmine\n.*Read-only file system\n$/);
    expect((await confined('ls ~/go/pkg/mod')).output).toBe('added\nmine\n');
    expect(exists(`${home}/go/pkg/mod/added`)).toBe(false);
  });

  test.each(['hidden', 'shared memory', 'a link to it'])(
    'a store that the project names shows nothing new: %s',
    async (kind) => {
      const { confined, policy, home, write } = openRefusing(refused);
      const memory = fs.mkdtempSync('/dev/shm/claw-test-');
      onTestFinished(() => fs.rmSync(memory, { recursive: true }));
      for (const folder of [memory, `${home}/hidden`]) write(`${folder}/a`, 'SECRET');
      policy.hiddenPaths.push(`${home}/hidden`);
      fs.symlinkSync(memory, `${home}/a link to it`);
      write('pnpm-lock.yaml', '');
      write('node_modules/.modules.yaml', `storeDir: ${kind === 'shared memory' ? memory : `${home}/${kind}`}/v10\n`);
      const overlays = 'awk \'$3 == "overlay" && $2 != "/" { print $2 "/a" }\' /proc/mounts';
      const { output } = await confined(`cat "$npm_config_store_dir/a" $(${overlays}) 2>/dev/null; echo done`);
      expect(output).toBe('done\n');
    },
  );
});

test("without overlays, a plain cache gets a private place, and a toolchain's home is asked about", async () => {
  const { confined, person, home, write } = openRefusing('*overlay*');
  for (const name of ['.npm/a', '.cargo/registry/a']) write(`${home}/${name}`, '');
  person.isPresent = true;
  expect((await confined('mkdir -p $(npm config get cache)/b')).exitCode).toBe(0);
  expect(fs.readdirSync(`${home}/.npm`)).toEqual(['a']);
  await confined('touch ~/.cargo/registry/b');
  expect(person.asked).toEqual([`${home}/.cargo`]);
});

test('a cache that the person lacks gets a private place that lasts, and none appears in the home folder', async () => {
  const { confined, processes, dir, home } = openShell();
  const variables = '$CARGO_HOME $GOPATH $GRADLE_USER_HOME $XDG_CACHE_HOME $npm_config_cache';
  expect((await confined(`mkdir ${variables}`)).exitCode).toBe(0);
  await processes.close();
  expect((await openShell({ dir }).confined(`rmdir ${variables}`)).exitCode).toBe(0);
  expect(fs.readdirSync(home)).toEqual(['.claw']);
});

test('downloads that a power cut left in use are not used, and are removed', async () => {
  const { confined, processes, workspace, dir, home, write } = openShell();
  write(`${home}/go/pkg/mod/mine`, '');
  await confined('touch ~/go/pkg/mod/torn');
  await processes.close();
  const caches = `${workspace.stateDir}/caches/project`;
  const layer = `${caches}/${fs.readdirSync(caches).find((name) => name.startsWith('layers-'))}`;
  fs.symlinkSync(`${process.pid}.1`, `${layer}/owner`);
  const next = openShell({ dir });
  expect((await next.confined('ls ~/go/pkg/mod')).output).toBe('mine\n');
  await next.processes.close();
  await expect.poll(() => fs.existsSync(layer)).toBe(false);
});

test('pnpm is told the store that filled node_modules', async () => {
  const { confined, home, write, exists } = openShell();
  write(`${home}/stores/pnpm/v10/a`, '');
  write('pnpm-lock.yaml', '');
  write('node_modules/.modules.yaml', `layoutVersion: 5\nstoreDir: ${home}/stores/pnpm/v10\n`);
  expect((await confined('cd $npm_config_store_dir/v10 && touch b && ls')).output).toBe('a\nb\n');
  expect(exists(`${home}/stores/pnpm/v10/b`)).toBe(false);
});

test('the caches of a project that has long been unused are removed', async () => {
  const { confined, workspace, write } = openShell();
  const caches = `${workspace.stateDir}/caches`;
  for (const name of ['old', 'recent']) write(`${caches}/${name}/private/a`, '');
  fs.utimesSync(`${caches}/old`, 1e9, 1e9);
  await confined('true');
  await expect.poll(() => fs.readdirSync(caches)).toEqual(['project', 'recent']);
});
