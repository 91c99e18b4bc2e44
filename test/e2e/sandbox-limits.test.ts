import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { expect, it, onTestFinished, vi } from 'vitest';
import { gated } from '../support/jobs.ts';
import { PATIENCE } from '../support/shell.ts';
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

it("outlives a kill by a sandboxed server's port, and leaves that port free", async () => {
  const stage = await openStage();
  stage.write(
    'server.cjs',
    `const server = require('net').createServer((visitor) => visitor.write('hello'));
     server.listen(0, '127.0.0.1', () => require('fs').writeFileSync(process.argv[2], String(server.address().port)));`,
  );
  const visit = (name: string) =>
    vi.waitFor(async () => {
      const socket = net.connect(Number(stage.read(name)), '127.0.0.1');
      onTestFinished(() => void socket.destroy());
      expect(String(await once(socket, 'data'))).toBe('hello');
      return socket;
    }, PATIENCE);
  const serve = (name: string) => bash(`node server.cjs ${name} > /dev/null & ${gated('true', `${name}-done`)}`);
  stage.model.play(serve('first'), serve('second'), 'Still here.');
  const run = stage.claw(['-p', 'Serve.']);

  const visitor = await visit('first');
  const port = Number(stage.read('first'));
  const holders = execFileSync('lsof', ['-ti', `TCP@127.0.0.1:${port}`], { encoding: 'utf8' })
    .trim()
    .split('\n');
  for (const pid of holders.map(Number)) if (pid !== process.pid) process.kill(pid, 'SIGKILL');
  await once(visitor.resume(), 'close');
  stage.write('first-done', '');
  await visit('second');
  const own = net.createServer().listen(port, '127.0.0.1');
  await once(own, 'listening');
  own.close();
  stage.write('second-done', '');
  const { stdout, stderr, exitCode } = await run;
  expect({ stdout, exitCode }).toEqual({ stdout: 'Still here.', exitCode: 0 });
  expect(stderr).toContain(`forwarded localhost:${port} into the sandbox has ended`);
});
