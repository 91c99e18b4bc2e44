// The protocol scenarios prove something only while the scripted servers refuse what the vendors do.
import { describe, expect, it, onTestFinished } from 'vitest';
import { startVendor, type Api, type VendorOptions } from '../support/vendors/index.ts';

const PATHS: Record<Api, string> = {
  anthropic: '/v1/messages',
  'openai-chat': '/v1/chat/completions',
  'openai-responses': '/v1/responses',
  gemini: '/v1beta/models/gemini-3.8-flash:streamGenerateContent?alt=sse',
};

async function open(api: Api, options?: VendorOptions) {
  const vendor = await startVendor(api, options);
  onTestFinished(vendor.close);
  async function post(body: object) {
    const head = api === 'gemini' ? {} : { model: 'gpt-5.1', stream: true };
    const response = await fetch(vendor.url + PATHS[api], {
      method: 'POST',
      body: JSON.stringify({ ...head, ...body }),
    });
    return response.text();
  }
  return { vendor, post };
}

async function refusalsOf(api: Api, body: object, options?: VendorOptions) {
  const { vendor, post } = await open(api, options);
  await post(body);
  return vendor.refusals.join();
}

const user = { role: 'user', content: 'Hi' };
const withField = (schema: object) => ({ type: 'object', properties: { a: schema }, required: ['a'] });

describe('Chat Completions', () => {
  const calling = (id: string) => ({
    role: 'assistant',
    tool_calls: [{ id, type: 'function', function: { name: 'f', arguments: '{}' } }],
  });
  const result = (content: unknown) => ({ role: 'tool', tool_call_id: 'c', content });
  const taking = (parameters: object) => ({ tools: [{ type: 'function', function: { name: 'f', parameters } }] });

  it.each([
    ["Unknown parameter: 'thinking'", { thinking: { type: 'enabled' } }],
    ["Use 'max_completion_tokens'", { max_tokens: 100 }],
    ["'max' is not supported", { reasoning_effort: 'max' }],
    ['did not have response messages: c', { messages: [user, calling('c'), user] }],
    ['must be a response to', { messages: [user, result('r')] }],
    ['maximum length 40', { messages: [user, calling('c'.repeat(41))] }],
    [
      'only allowed for messages',
      { messages: [user, calling('c'), result([{ type: 'image_url', image_url: { url: '' } }])] },
    ],
    ['missing properties', taking({ type: 'object' })],
    ['missing items', taking(withField({ type: 'array' }))],
    ['at the top level', taking({ type: 'object', oneOf: [] })],
  ])('says "%s"', async (words, body) => {
    expect(await refusalsOf('openai-chat', { messages: [user], ...body })).toContain(words);
  });

  it("asks for the reasoning of a call only as DeepSeek's", async () => {
    const body = { messages: [user, calling('c'), result('r')] };
    expect(await refusalsOf('openai-chat', body)).toBe('');
    expect(await refusalsOf('openai-chat', body, { dialect: 'deepseek' })).toContain('must be passed back');
  });

  it('reads the cache only as far as the prompt is unchanged', async () => {
    const { vendor, post } = await open('openai-chat', { cache: true });
    const long = { role: 'user', content: 'x'.repeat(8000) };
    for (const messages of [[long], [long, user], [user, long]]) await post({ messages });
    expect(vendor.requests.map(({ usage }) => usage.cache_read_input_tokens)).toEqual([0, 1920, 0]);
  });
});

it('Responses takes reasoning back only whole, and with its following item', async () => {
  const { vendor, post } = await open('openai-responses');
  vendor.play([{ thinking: 'Hm.' }, { tool: 'f' }]);
  const last = (await post({ input: [user] })).split('data: ').at(-1)!;
  const [reasoning, call] = JSON.parse(last).response.output;
  const output = { type: 'function_call_output', call_id: call.call_id, output: 'r' };
  const cases: [object[], string][] = [
    [[reasoning, call, output], 'response.completed'],
    [[call, output], "without its required 'reasoning' item"],
    [[reasoning, user], 'without its required following item'],
    [[{ ...reasoning, encrypted_content: null }, call, output], 'Items are not persisted'],
    [[{ ...reasoning, encrypted_content: 'other' }, call, output], 'could not be verified'],
    [[reasoning, call], 'No tool output found'],
    [[output], 'No tool call found'],
    [[{ ...call, id: 'toolu_1' }, output], "begins with 'fc'"],
  ];
  for (const [items, words] of cases) expect(await post({ store: false, input: [user, ...items] })).toContain(words);
});

describe('Gemini', () => {
  const asking = { role: 'user', parts: [{ text: 'Hi' }] };
  const calling = (thoughtSignature?: string) => ({
    role: 'model',
    parts: [{ functionCall: { name: 'f' }, thoughtSignature }],
  });
  const response = { functionResponse: { name: 'f', response: { output: 'r' } } };
  const answering = (...parts: object[]) => ({ role: 'user', parts });
  const foreign = calling('skip_thought_signature_validator');
  const taking = (fields: object) => ({ tools: [{ functionDeclarations: [{ name: 'f', ...fields }] }] });

  it.each([
    ['missing a thought_signature', { contents: [asking, calling(), answering(response)] }],
    ['Corrupted thought signature', { contents: [asking, calling('b3RoZXI='), answering(response)] }],
    ['number of function response parts', { contents: [asking, foreign, answering(response, response)] }],
    ['ending with a model turn', { contents: [asking, foreign, answering(response, { text: 'More' })] }],
    ['valid role', { contents: [{ ...asking, role: 'assistant' }] }],
    ['must not be empty', { contents: [answering()] }],
    ['Unknown name "const"', taking({ parameters: withField({ const: 1 }) })],
    ['ref loops', taking({ parametersJsonSchema: withField({ $ref: '#' }) })],
  ])('says "%s"', async (words, body) => {
    expect(await refusalsOf('gemini', { contents: [asking], ...body })).toContain(words);
  });

  it('takes an unsigned call in an earlier turn, and a placeholder in this one', async () => {
    const contents = [asking, calling(), answering(response), asking, foreign, answering(response)];
    expect(await refusalsOf('gemini', { contents })).toBe('');
  });
});
