import fs from 'node:fs';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { createSession } from '../../../src/host/session/create-session.ts';
import { probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

const byText = (a: string, b: string) => a.localeCompare(b);
const call = fc.constantFrom('safe', 'alone', 'throws', 'fatal', 'unknown', 'read_file').map((tool) => ({ tool }));
const block = fc.oneof(
  call,
  call,
  fc.constantFrom({ text: 'words' }, { text: ' ' }, { thinking: 'hm' }, { tool: 'alone', input: '{"cut' }),
);
const reply = fc.record({
  blocks: fc.array(block, { maxLength: 5 }),
  stop: fc.option(fc.constantFrom('max_tokens', 'refusal', 'pause_turn', 'model_context_window_exceeded'), {
    nil: undefined,
    freq: 2,
  }),
});
const turn = fc.record({
  replies: fc.array(
    fc.oneof({ arbitrary: reply, weight: 9 }, { arbitrary: fc.constant({ status: 400, message: 'no' }), weight: 1 }),
    { maxLength: 3 },
  ),
  cancelAtEvent: fc.option(fc.nat(12), { freq: 2 }),
  // A crash leaves the log cut at any byte of this turn.
  crashAt: fc.option(fc.double({ min: 0, max: 1, noNaN: true }), { freq: 2 }),
});

it('leaves a valid history with one result a call after any mix of failures, cancels and crashes', async () => {
  let replies = [];
  let prompts = 0;
  const stage = await openStage({ otherwise: () => replies.shift() ?? 'Done.', record: false });
  const ran: string[] = [];
  const succeed = async (_, { callId }) => `${ran.push(callId)}`;
  const fail = (_, { callId }) => Promise.reject(new Error(`${ran.push(callId)}`));
  const tools = [
    probeTool('safe', succeed, { concurrencySafe: true }),
    probeTool('alone', succeed),
    probeTool('throws', fail, { concurrencySafe: true }),
    probeTool('fatal', fail, { cancelsSiblings: true }),
  ];

  const property = fc.asyncProperty(fc.array(turn, { minLength: 1, maxLength: 3 }), async (turns) => {
    const open = (resume?: string) => createSession({ cwd: stage.cwd, env: stage.env, tools, resume });
    let session = await open();
    replies = [];
    // The server remembers what it has refused.
    await runTurn(session, `Begin ${++prompts}.`);
    const file = session.host.conversation.file();
    for (const { replies: script, cancelAtEvent, crashAt } of turns) {
      replies = [...script];
      const before = fs.statSync(file).size;
      const controller = new AbortController();
      let count = 0;
      const { events } = await runTurn(
        session,
        `Go ${++prompts}.`,
        controller.signal,
        () => count++ === cancelAtEvent && controller.abort(),
      );
      const ids = (type: string) => events.flatMap((event) => (event.type === type ? event.call.id : [])).sort(byText);
      const calls = events.flatMap((event) => event.reply?.content.flatMap((part) => part.id ?? []) ?? []).sort(byText);
      expect(ids('tool_start')).toEqual(calls);
      expect(ids('tool_end')).toEqual(calls);
      expect(events.filter(({ type }) => type === 'turn_end')).toEqual([events.at(-1)]);
      if (crashAt === null) continue;
      await session.close();
      fs.truncateSync(file, before + Math.floor((fs.statSync(file).size - before) * crashAt));
      session = await open(file);
    }
    replies = [];
    // The scripted model refuses any history that the API would, so an answer shows that it is valid.
    const { end } = await runTurn(session, 'End.');
    // A crash can lose the refusal and keep the turn that brought it on.
    const lostRefusal = turns.some((it) => it.crashAt !== null && it.replies.some(({ stop }) => stop === 'refusal'));
    expect(lostRefusal ? ['end_turn', 'refusal'] : ['end_turn']).toContain(end.stopReason);
    await session.close();
    expect(new Set(ran).size).toBe(ran.length);
  });
  await fc.assert(property, { seed: 2027, numRuns: 120 });
});
