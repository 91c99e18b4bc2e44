// Measures what watching ports costs sessions in one process, each with an idle sandbox, while loopback is busy.
// Usage: node bench/ports.ts [sessions...]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSession } from 'claw-code';
import { startScriptedModel } from 'claw-code/testing';

const MEASURED_SECONDS = 8;
const CONNECTIONS_PER_SESSION = 100;

/** It leaves closed connections in the kernel's table, as each session's requests do, and keeps the counts changing. */
const TRAFFIC = `
  const server = net.createServer((socket) => socket.resume()).listen(0, '127.0.0.1', async () => {
    const connect = () => net.connect(server.address().port, '127.0.0.1').resume();
    for (let left = Number(process.argv[1]); left > 0; left--) await events.once(connect().end(), 'close');
    console.log('busy');
    setInterval(() => setTimeout((socket) => socket.end(), Math.random() * 2000, connect()), 20);
  });`;

function descendantsOf(pid: number | string): string[] {
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

function cpuMs(pids: (number | string)[]): number {
  const threads = pids.flatMap((pid) => fs.globSync(`/proc/${pid}/task/*/schedstat`));
  return threads.reduce((sum, file) => sum + Number.parseInt(fs.readFileSync(file, 'utf8'), 10), 0) / 1e6;
}

async function measure(count: number): Promise<Record<string, number>> {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'claw-bench-')));
  const cwd = path.join(home, 'project');
  fs.mkdirSync(cwd);
  const model = await startScriptedModel();
  const env = { HOME: home, PATH: '/usr/bin:/bin', ANTHROPIC_API_KEY: 'scripted-key', ANTHROPIC_BASE_URL: model.url };
  const sessions = [];
  while (sessions.length < count) {
    const session = await createSession({ cwd, env });
    model.play([{ tool: 'bash', input: { command: 'sleep 600', run_in_background: true } }]);
    await Array.fromAsync(session.prompt('Start the job.'));
    sessions.push(session);
  }
  const children = descendantsOf(process.pid);
  const traffic = spawn(process.execPath, ['-e', TRAFFIC, String(count * CONNECTIONS_PER_SESSION)]);
  await once(traffic.stdout, 'data');
  await sleep(10_000);

  const [claw, sandboxes] = [cpuMs([process.pid]), cpuMs(children)];
  await sleep(MEASURED_SECONDS * 1000);
  const result = {
    sessions: count,
    'claw: CPU ms/s': Math.round((cpuMs([process.pid]) - claw) / MEASURED_SECONDS),
    'sandboxes: CPU ms/s': Math.round((cpuMs(children) - sandboxes) / MEASURED_SECONDS),
  };
  traffic.kill();
  await Promise.all(sessions.map((session) => session.close()));
  model.close();
  fs.rmSync(home, { recursive: true, force: true });
  return result;
}

const results = [];
for (const count of process.argv.length > 2 ? process.argv.slice(2) : [5, 50])
  results.push(await measure(Number(count)));
console.table(results);
