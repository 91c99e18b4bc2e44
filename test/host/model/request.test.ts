import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { describeModel, knownModels } from '../../../src/host/model/describe.ts';
import { encodeRequest } from '../../../src/host/model/protocols/messages/request-body.ts';
import { user } from './support.ts';

const assistant = (...content) => ({ role: 'assistant', content });
const text = (value) => ({ type: 'text', text: value });

function partsOf(request, settings = {}) {
  const whole = { model: 'opus', system: [], tools: [], messages: [user('Hello')], ...request };
  return encodeRequest(whole, describeModel(whole.model, {}, settings));
}
const parse = (parts) => JSON.parse(Buffer.concat(parts).toString());
const bodyOf = (request, settings?) => parse(partsOf(request, settings));

describe('cache breakpoints', () => {
  const calls = Array.from({ length: 30 }, (_, id) => ({ type: 'tool_use', id: `c${id}`, name: 'bash', input: {} }));
  const results = calls.map(({ id }) => ({ type: 'tool_result', tool_use_id: id, content: [text('ok')] }));
  const messages = [
    user('a'),
    assistant(text('b')),
    user('c'),
    assistant(...calls),
    { role: 'user', content: results },
  ];
  const marked = (blocks) => blocks.flatMap((block, index) => (block.cache_control ? [index] : []));

  it('mark the long-lived system parts, the end of the last request and the end of this one', () => {
    const body = bodyOf({ system: ['claw', ' ', 'project', 'session'], messages, cacheTtl: '1h' });
    expect(marked(body.system)).toEqual([0, 1]);
    expect(body.messages.map(({ content }) => marked(content))).toEqual([[], [], [0], [], [29]]);
    expect(body.messages[4].content[29].cache_control).toEqual({ type: 'ephemeral', ttl: '1h' });
  });

  it('are left out of a request that will not be seen again', () => {
    const system = ['claw'];
    bodyOf({ system, messages, cacheTtl: '5m' });
    expect(JSON.stringify(bodyOf({ system, messages }))).not.toContain('cache_control');
  });

  it('never fall on thinking', () => {
    const paused = [user('a'), assistant({ type: 'thinking', thinking: '', signature: 's' })];
    expect(bodyOf({ messages: paused, cacheTtl: '5m' }).messages[1]).toEqual(paused[1]);
  });
});

it('encodes a history rightly through any growth and rewinding, and leaves earlier requests intact', async () => {
  const anyText = fc.string({ unit: fc.constantFrom('a', '"', '\\', 'ud83d', '\ud83d', '\ude00', '한', '}]}', '\n') });
  const steps = fc.array(fc.record({ rewind: fc.nat(3), texts: fc.array(anyText, { minLength: 1, maxLength: 3 }) }));
  const property = fc.property(steps, (changes) => {
    let messages = [user('first')];
    const sent = changes.map(({ rewind, texts }) => {
      const added = texts.map((value, index) => (index % 2 ? assistant(text(value)) : user(value)));
      messages = [...messages.slice(0, Math.max(1, messages.length - rewind)), ...added];
      return { messages, parts: partsOf({ messages, cacheTtl: '5m' }) };
    });
    for (const { messages: given, parts } of sent) {
      const texts = parse(parts).messages.map(({ role, content }) => [role, content[0].text]);
      expect(texts).toEqual(given.map(({ role, content }) => [role, content[0].text.toWellFormed()]));
    }
  });
  await fc.assert(property, { seed: 2 });
});

it('does not encode a message twice', () => {
  let encodings = 0;
  const first = { role: 'user', content: [{ toJSON: () => (encodings++, text('a')) }] };
  bodyOf({ messages: [first], cacheTtl: '5m' });
  bodyOf({ messages: [first, assistant(text('b')), user('c')], cacheTtl: '5m' });
  expect(encodings).toBe(1);
});

const bound = { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'drop_block' } };

it.each([
  ['opus', 'xhigh', { ...bound, display: 'updates' }, { effort: 'xhigh' }],
  ['claude-opus-4-6', 'xhigh', { type: 'adaptive', display: 'summarized' }, { effort: 'high' }],
  ['claude-sonnet-7', undefined, { ...bound, display: 'updates' }, undefined],
  ['haiku', undefined, { ...bound, display: 'summarized' }, undefined],
  ['claude-fable-5', undefined, { type: 'adaptive', display: 'updates' }, undefined],
  ['claude-haiku-4-5', 'low', { type: 'enabled', budget_tokens: 4000 }, undefined],
  ['qwen3-coder', 'max', undefined, undefined],
])('gives %s the thinking and effort that it takes', (model, effort, thinking, output) => {
  const body = bodyOf({ model, effort });
  expect(body.thinking).toEqual(thinking);
  expect(body.output_config).toEqual(output);
});

it('sends a tool choice only with tools', () => {
  expect(bodyOf({ toolChoice: 'none' })).not.toHaveProperty('tool_choice');
  const body = bodyOf({ toolChoice: 'none', tools: [{ name: 'a' }], serverTools: [{ name: 'b' }] });
  expect(body).toMatchObject({ tool_choice: { type: 'none' }, tools: [{ name: 'a' }, { name: 'b' }] });
});

describe('a model', () => {
  const bedrock = { CLAUDE_CODE_USE_BEDROCK: '1' };
  const vertex = { CLAUDE_CODE_USE_VERTEX: 'true' };

  it.each([
    [' Sonnet ', {}, 'claude-sonnet-5-6'],
    ['opus[1m]', { CLAUDE_CODE_USE_BEDROCK: '0' }, 'claude-opus-5-6'],
    ['haiku', { ANTHROPIC_DEFAULT_HAIKU_MODEL: 'qwen3' }, 'qwen3'],
    ['opus', bedrock, 'us.anthropic.claude-opus-5-6'],
    ['claude-opus-4-6', { ...bedrock, AWS_REGION: 'eu-west-1' }, 'eu.anthropic.claude-opus-4-6-v1'],
    ['claude-haiku-4-5', { ...bedrock, AWS_REGION: 'sa-east-1' }, 'global.anthropic.claude-haiku-4-5-20251001-v1:0'],
    ['global.anthropic.claude-opus-5', bedrock, 'global.anthropic.claude-opus-5'],
    ['claude-haiku-4-5-20251001', vertex, 'claude-haiku-4-5@20251001'],
    ['claude-haiku-4-5-20251001', { CLAUDE_CODE_USE_FOUNDRY: '1' }, 'claude-haiku-4-5'],
    ['constructor', {}, 'constructor'],
  ])('named %s with %o is %s', (name, env, id) => {
    expect(describeModel(name, env, {}).id).toBe(id);
    expect(describeModel(id, env, {}).id).toBe(id);
  });

  it('has the features of its provider', () => {
    const gateway = { baseUrl: 'http://localhost:11434' };
    expect(describeModel('opus', {}, {})).toMatchObject({ defersTools: true, webSearchTool: 'web_search_20260318' });
    expect(describeModel('opus', bedrock, {})).toMatchObject({ webSearchTool: undefined, price: { input: 4 } });
    expect(describeModel('opus', vertex, {}).webSearchTool).toBe('web_search_20250305');
    expect(describeModel('opus', {}, gateway)).toMatchObject({ provider: 'gateway', defersTools: true });
    expect(describeModel('qwen3', {}, { ...gateway, contextWindow: 30_000 })).toMatchObject({
      contextWindow: 30_000,
      maxOutputTokens: 10_000,
      price: undefined,
      webSearchTool: undefined,
    });
  });

  it('is listed once, aliases first', () => {
    const models = knownModels({}, {});
    expect(models.slice(0, 3).map(({ alias }) => alias)).toEqual(['opus', 'sonnet', 'haiku']);
    expect(new Set(models.map(({ id }) => id)).size).toBe(models.length);
  });
});
