import { expect, onTestFinished, test } from 'vitest';
import { FileRuleBuilder } from '../../../src/host/sandbox/file-rules.ts';
import { planSeatbeltLaunch } from '../../../src/host/sandbox/macos.ts';
import { NetworkAccess } from '../../../src/host/sandbox/network/access.ts';
import { openShell } from '../../support/shell.ts';

test("the Seatbelt profile names the boundary's paths, and goes stale with it", async () => {
  const { workspace, policy, root, home, file } = openShell();
  policy.protectedPaths.push(file('locked'));
  const { launch, refresh } = await planSeatbeltLaunch({
    launch: { file: 'bash', args: ['-s'], cwd: root, env: {} },
    workspace,
    boundary: () => policy,
    rules: new FileRuleBuilder(workspace, () => {}),
    runFolder: `${home}/.claw/run/one`,
    network: new NetworkAccess({ workspace }, { domains: () => [], asks: true }),
    onEnd: onTestFinished,
  });
  const rules = launch.args[1].split(/\n(?=\((?:allow|deny))/);
  const hasRule = (start, path) => rules.some((rule) => rule.startsWith(start) && rule.includes(`"${path}"`));
  expect(launch.args[1]).toMatch(/^exec \/usr\/bin\/env .*\/usr\/bin\/sandbox-exec -p/);
  expect(hasRule('(allow file-write*', root)).toBe(true);
  expect(hasRule('(allow file-write*', '/tmp')).toBe(true);
  expect(hasRule('(allow file-write*', '/')).toBe(false);
  expect(hasRule('(deny file-write*', file('locked'))).toBe(true);
  expect(launch.args[1]).not.toMatch(/mcp|gitmodules|hooks|\(allow default/);
  expect(launch.args[1]).toMatch(/trustd[^]*pseudo-tty/);
  expect(hasRule('(deny file-read*', `${home}/.ssh`)).toBe(true);
  expect(await refresh()).toBe(true);
  policy.hiddenPaths.push(file('secret'));
  expect(await refresh()).toBe(false);
});
