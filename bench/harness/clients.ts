// One conversation with claw in its default mode, through each of its four interfaces.
import assert from 'node:assert';
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { acpStream } from '../../src/host/frontends/remote/stream.ts';
import { jsonLine } from '../../src/lib/json.ts';
import type * as Library from '../../src/library.ts';
import { KEYS } from '../../test/support/virtual-terminal.ts';
import { clawModel } from './agents.ts';
import type { Stage } from './stage.ts';
import { CLAW_IS_READY, launch } from './terminal.ts';

const LIMIT_MS = 60_000;
/** The built library, as a program gets it. Its types are those of the source, so the type check needs no build. */
const LIBRARY: string = 'claw-code';

export interface Client extends AsyncDisposable {
  /** Sends a prompt or a slash command, and resolves to the milliseconds until its answer, which must have this text. */
  send(text: string, answer: string): Promise<number>;
}

export async function createClawSession({ cwd, env, api }: Stage): Promise<Library.Session> {
  const { createSession } = (await import(LIBRARY)) as typeof Library;
  return createSession({ cwd, env, settings: { model: clawModel(api) } });
}

/** `ask` resolves to all that claw has sent in answer. */
function clientOf(ask: (text: string) => Promise<unknown[]>, close: () => Promise<unknown>): Client {
  return {
    async send(text, answer) {
      const startedAt = performance.now();
      const received = await ask(text);
      const ms = performance.now() - startedAt;
      const all = JSON.stringify(received);
      assert(all.includes(answer), `The answer to "${text}" lacks "${answer}": ${all.slice(-500)}`);
      return ms;
    },
    async [Symbol.asyncDispose]() {
      await close();
    },
  };
}

function startClaw(
  stage: Stage,
  args: string[],
): [ChildProcessByStdio<Writable, Readable, null>, () => Promise<unknown>] {
  const { agent, modelArgs, cwd, env } = stage;
  const child = spawn(agent.bin, [...args, ...modelArgs], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  function close(): Promise<unknown> {
    // At the end of its input, a headless claw would wait for its jobs.
    child.kill();
    return exited;
  }
  return [child, close];
}

async function headless(stage: Stage): Promise<Client> {
  const [child, close] = startClaw(stage, ['-p', '--input-format', 'stream-json', '--output-format', 'stream-json']);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return clientOf(async (content) => {
    child.stdin.write(jsonLine({ type: 'user', message: { role: 'user', content } }));
    const received: string[] = [];
    while (!received.at(-1)?.startsWith('{"type":"result"')) {
      const line = await lines.next();
      assert(!line.done, 'claw has exited before its result.');
      received.push(line.value);
    }
    return received;
  }, close);
}

async function terminal(stage: Stage): Promise<Client> {
  const program = launch(stage);
  await program.sees(CLAW_IS_READY);
  return {
    async send(text, answer) {
      // An answer that is still on the screen from before would end the wait.
      program.terminal.clear();
      program.type(KEYS.paste(`${text} `));
      await sleep(100);
      const startedAt = performance.now();
      program.type(KEYS.enter);
      const shownAt = await program.until(() => program.screen().includes(answer), LIMIT_MS);
      // A command may have opened a review, which takes keys only once it lists them.
      await program.until(() => /Ask anything|esc cancels/.test(program.screen()), LIMIT_MS);
      if (program.screen().includes('esc cancels')) program.type(KEYS.escape);
      await program.sees('Ask anything');
      return shownAt - startedAt;
    },
    [Symbol.asyncDispose]: program[Symbol.asyncDispose],
  };
}

async function editor(stage: Stage): Promise<Client> {
  const [child, close] = startClaw(stage, ['acp']);
  const updates: unknown[] = [];
  const { agent } = acp
    .client()
    .onNotification('session/update', ({ params }) => void updates.push(params))
    .onRequest('session/request_permission', ({ params }) => {
      updates.push(params);
      return { outcome: { outcome: 'cancelled' } };
    })
    .connect(acpStream(child.stdout, child.stdin));
  await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
  const { sessionId } = await agent.request('session/new', { cwd: stage.cwd, mcpServers: [] });
  return clientOf(async (text) => {
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    return updates.splice(0);
  }, close);
}

async function library(stage: Stage): Promise<Client> {
  const session = await createClawSession(stage);
  return clientOf((text) => Array.fromAsync(session.prompt(text)), session.close);
}

export const CLIENTS: Record<string, (stage: Stage) => Promise<Client>> = {
  Headless: headless,
  Terminal: terminal,
  ACP: editor,
  Library: library,
};
