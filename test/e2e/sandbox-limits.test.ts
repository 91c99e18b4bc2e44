import fs from 'node:fs';
import { expect, it } from 'vitest';
import { openStage } from '../support/stage.ts';

const bash = (command: string) => [{ tool: 'bash', input: { command } }];

it('explains a port that the host holds, after a failure only', async () => {
  const stage = await openStage();
  const { port } = new URL(stage.model.url);
  const listen = `node -e "net.createServer().listen(${port})"`;
  stage.model.play(bash(listen), bash(`${listen} || true`), bash(`kill $(lsof -ti :${port})`));
  await stage.claw(['-p', 'Serve.']);
  expect(stage.results().map(({ text }) => text)).toEqual([
    expect.stringContaining(`Port ${port} is held by a program outside this sandbox`),
    expect.not.stringContaining('outside this sandbox'),
    expect.stringContaining('outside this sandbox'),
  ]);
});

it('runs an excluded command outside once the project is trusted, and nothing beside it', async () => {
  const stage = await openStage();
  stage.write('.claude/settings.json', { sandbox: { excludedCommands: ['readlink'] } });
  const look = 'readlink /proc/self/ns/net';
  const run = async (...flags: string[]) => {
    stage.model.play(bash(look), bash(`${look} && true`));
    await stage.claw(['-p', 'Look.', '--allowedTools', 'Bash', ...flags]);
    return stage
      .results()
      .slice(-2)
      .map(({ text }) => text.trim() === fs.readlinkSync('/proc/self/ns/net'));
  };
  expect(await run()).toEqual([false, false]);
  expect(await run('--trust')).toEqual([true, false]);
});
