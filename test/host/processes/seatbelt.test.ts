import { expect, onTestFinished, test } from 'vitest';
import { RuleMaker } from '../../../src/host/processes/sandbox/file-rules.ts';
import { encloseWithSeatbelt } from '../../../src/host/processes/sandbox/macos.ts';
import { openProcesses } from './support.ts';

test("the Seatbelt profile names the boundary's paths, and goes stale with it", async () => {
  const { workspace, policy, root, home, file } = openProcesses();
  const { launch, refresh } = await encloseWithSeatbelt({
    launch: { file: 'bash', args: ['-s'], cwd: root, env: {} },
    workspace,
    boundary: () => policy,
    rules: new RuleMaker(workspace, () => {}),
    folders: { run: `${home}/.claw/run/one`, temp: undefined, forCommands: false },
    onEnd: onTestFinished,
  });
  const rules = launch.args[1].split(/\n(?=\((?:allow|deny))/);
  const hasRule = (start, path) => rules.some((rule) => rule.startsWith(start) && rule.includes(`"${path}"`));
  expect(launch.args[1]).toMatch(/^exec \/usr\/bin\/env .*\/usr\/bin\/sandbox-exec -p/);
  expect(hasRule('(allow file-write*', root)).toBe(true);
  expect(hasRule('(deny file-write*', file('.mcp.json'))).toBe(true);
  expect(hasRule('(deny file-write*', file('.git/hooks'))).toBe(true);
  expect(hasRule('(deny file-read*', `${home}/.ssh`)).toBe(true);
  expect(await refresh()).toBe(true);
  policy.hiddenPaths.push(file('secret'));
  expect(await refresh()).toBe(false);
});
