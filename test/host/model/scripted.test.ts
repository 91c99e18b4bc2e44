import { expect, it, onTestFinished } from 'vitest';
import { startScriptedModel } from '../../../src/testing/index.ts';
import { user } from './support.ts';

const OLD = { model: 'claude-opus-4-5' };
const tool = { name: 'look', input_schema: { type: 'object' } };
const assistant = (...content) => ({ role: 'assistant', content });
const system = { role: 'system', content: 'Mind this.' };
const effort = { role: 'system', content: [], output_config: { effort: 'low' } };
const withResult = (result) => [
  user('a'),
  assistant({ type: 'tool_use', id: 'c', name: 'look', input: {} }),
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', ...result }] },
];

async function open(options = {}) {
  const model = await startScriptedModel(options);
  onTestFinished(model.close);
  function post(fields, betas = '') {
    const body = JSON.stringify({ model: 'claude-opus-5-6', max_tokens: 4096, messages: [user('a')], ...fields });
    return fetch(`${model.url}/v1/messages`, { method: 'POST', headers: { 'anthropic-beta': betas }, body });
  }
  return { model, post, send: async (fields, betas?) => (await post(fields, betas)).text() };
}

it.each([
  ['temperature', { temperature: 0 }],
  ['top_p', { top_p: 1 }],
  ['top_k', { top_k: 1 }],
  ['budget_tokens', { thinking: { type: 'enabled', budget_tokens: 2000 } }],
  ['disabled thinking', { thinking: { type: 'disabled' } }],
  ['tool_choice', { tools: [tool], tool_choice: { type: 'any' } }],
  ['last message', { messages: [user('a'), assistant({ type: 'text', text: '{' })] }],
])('refuses on the newest model what an older one takes: %s', async (reason, fields) => {
  const { model, send } = await open();
  await send({ ...fields, ...OLD });
  expect(model.refusals).toEqual([]);
  await send(fields);
  expect(model.refusals).toEqual([expect.stringContaining(reason)]);
});

it.each([
  ['adaptive thinking is not', { ...OLD, thinking: { type: 'adaptive' } }],
  ['less than max_tokens', { ...OLD, thinking: { type: 'enabled', budget_tokens: 4096 } }],
  ["role 'system' is not", { ...OLD, messages: [user('a'), system] }],
  ['effort in a message is not', { model: 'claude-opus-4-8', messages: [user('a'), effort] }],
  ['effort in a message needs', { messages: [user('a'), effort] }],
  ['"updates" needs', { thinking: { type: 'adaptive', display: 'updates' } }],
  ['block_binding needs', { thinking: { type: 'adaptive', block_binding: {} } }],
  ['must follow a user', { messages: [system, user('a')] }],
  ['must follow a user', { messages: [user('a'), system, user('b')] }],
  ['tools.0.custom.grammar: Extra', { tools: [{ ...tool, grammar: 'x' }] }],
  ['messages.0.instructions: Extra', { messages: [{ ...user('a'), instructions: [0] }] }],
  [
    'messages.2.content.0.content.0.replay: Extra',
    { messages: withResult({ content: [{ type: 'text', text: 'b', replay: {} }] }) },
  ],
  ['may hold only text', { messages: withResult({ is_error: true, content: [{ type: 'image', source: {} }] }) }],
])('refuses a request with "%s"', async (reason, fields) => {
  const { model, send } = await open();
  await send(fields);
  expect(model.refusals).toEqual([expect.stringContaining(reason)]);
});

it('refuses changed thinking, and stale thinking unless it may drop it', async () => {
  const { model, send } = await open();
  model.play([{ thinking: 'hm' }]);
  const [, signature] = /"signature":"([^"]+)"/.exec(await send({}));
  const history = (first, thinking) => [
    user(first),
    assistant({ type: 'thinking', thinking, signature }, { type: 'text', text: 'b' }),
    user('c'),
  ];
  const thinking = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };
  await send({ messages: history('a', '') });
  await send({ messages: history('other', '') });
  for (const text of ['', 'changed'])
    await send({ messages: history('other', text), thinking }, 'thinking-binding-controls-2026-08-01');
  expect(model.refusals).toEqual([
    expect.stringContaining('different conversation'),
    expect.stringMatching(/thinking block$/),
  ]);
  expect(model.staleThinking).toEqual([1]);
});

it('goes on refusing a conversation that holds a refused turn', async () => {
  const { model, send } = await open();
  model.play({ blocks: [], stop: 'refusal' });
  await send({});
  expect(await send({ messages: [user('a'), user('Please.')] })).toContain('"stop_reason":"refusal"');
  expect(await send({ messages: [user('Please.')] })).toContain('"stop_reason":"end_turn"');
});

it('thinks after a result on Claude 4.5 only with the beta', async () => {
  const { send } = await open({ otherwise: [{ thinking: 'pondered' }, { text: 'Yes.' }] });
  const fields = { ...OLD, thinking: { type: 'enabled', budget_tokens: 2000 }, messages: withResult({ content: 'b' }) };
  expect(await send(fields)).not.toContain('pondered');
  expect(await send(fields, 'interleaved-thinking-2025-05-14')).toContain('pondered');
});

it.each([true, false])('sends the start of an input before its end only for an eager tool: %s', async (isEager) => {
  const { post } = await open({
    otherwise: { blocks: [{ tool: 'look', input: { text: 'x'.repeat(1000) } }], delayMs: 200 },
  });
  const { body } = await post({ tools: [{ ...tool, eager_input_streaming: isEager }] });
  const chunks = await Array.fromAsync(body.pipeThrough(new TextDecoderStream()));
  const first = chunks.find((chunk) => chunk.includes('partial_json'));
  expect(first.split('partial_json').length > 2).toBe(!isEager);
});

it.each([
  ['the first deferred tool', { tools: [tool, { ...tool, name: 'later', defer_loading: true }] }],
  ['another effort', { output_config: { effort: 'low' } }],
])('misses the cache after %s', async (_, change) => {
  const { model, send } = await open({ cache: true });
  const messages = [{ role: 'user', content: [{ type: 'text', text: 'a', cache_control: { type: 'ephemeral' } }] }];
  for (const fields of [{}, {}, change]) await send({ tools: [tool], messages, ...fields });
  expect(model.requests.map(({ usage }) => usage.cache_read_input_tokens > 0)).toEqual([false, true, false]);
});
