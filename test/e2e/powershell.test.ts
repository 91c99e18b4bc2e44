import path from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/host/processes/programs.ts';
import { openStage } from '../support/stage.ts';

const pwsh = findProgram('pwsh', { env: { PATH: process.env.PATH }, root: '/' });
const call = (command) => [{ tool: 'PowerShell', input: { command } }];

async function run(mode, ...steps) {
  const stage = await openStage();
  stage.model.play(...steps);
  const env = { PATH: `${stage.env.PATH}:${path.dirname(pwsh)}`, DOTNET_ROOT: process.env.DOTNET_ROOT };
  await stage.claw(['-p', 'Go.', '--permission-mode', mode], { env });
  return stage;
}

test.skipIf(!pwsh)('PowerShell runs in the sandbox, and shares its working directory with bash', async () => {
  const stage = await run(
    'workspace-write',
    call(`New-Item -Type Directory "it's" | Out-Null; Set-Location "it's"; [pscustomobject]@{ Answer = 6 * 7 } # note`),
    [{ tool: 'bash', input: { command: 'pwd' } }],
    call('Set-Content ~/outside x'),
    call('sh -c "exit 4"'),
    call('"é😀"; exit 5'),
    call('if ('),
  );
  const [table, folder, outside, native, exited, broken] = stage.results();
  expect(table).toMatchObject({ isError: false, text: expect.stringMatching(/Answer\n-+\n +42/) });
  expect(folder.text).toBe(stage.file("it's"));
  expect(outside.isError).toBe(true);
  expect(broken.isError).toBe(true);
  expect(stage.exists('../home/outside')).toBe(false);
  expect(native.text).toBe('[Exit code 4.]');
  expect(exited.text).toBe('é😀\n[Exit code 5.]');
});

test.skipIf(!pwsh)('PowerShell runs with nothing writable', async () => {
  expect((await run('read-only', call('6 * 7'))).results()).toEqual([{ isError: false, text: '42' }]);
});

test('PowerShell is not offered without pwsh', async () => {
  const stage = await openStage();
  const { stdout } = await stage.claw(['manifest'], { env: { PATH: path.dirname(process.execPath) } });
  expect(JSON.parse(stdout).tools.find(({ name }) => name === 'PowerShell').unavailable).toContain('pwsh');
});

test.skipIf(!pwsh)('PowerShell starts jobs that bash can type into', async () => {
  const command = '$name = Read-Host "Name"; "Hello, $name"';
  const stage = await run(
    'workspace-write',
    [{ tool: 'PowerShell', input: { command, terminal: true, wait_for: 'Name:' } }],
    [{ tool: 'bash', input: { job: 1, command: 'Ada\n', wait_for: 'Hello, Ada' } }],
  );
  expect(stage.results()[1].text).toContain('Hello, Ada');
});
