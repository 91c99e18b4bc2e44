import { describe, expect, it } from 'vitest';
import { serve } from '../host/model/support.ts';
import { openStage } from '../support/stage.ts';

describe('WebFetch', () => {
  const page = (response) =>
    response.writeHead(200, { 'content-type': 'text/html' }).end('<h1>Manual</h1><p>Read <b>me</b>');

  async function fetched(url, args, env = {}) {
    const stage = await openStage();
    stage.model.play([{ tool: 'WebFetch', input: { url, prompt: 'the title' } }]);
    await stage.claw(['-p', 'fetch', ...args], { env });
    return stage.results()[0];
  }

  it('gives Markdown from a domain that a rule allows', async () => {
    const { url } = await serve(page);
    const result = await fetched(url, ['--allowedTools', 'WebFetch(domain:127.0.0.1)']);
    expect(result).toEqual({ isError: false, text: expect.stringMatching(/the title.*# Manual\n\nRead \*\*me\*\*/s) });
  });

  it.each([[[]], [['--allowedTools', 'WebFetch']]])('does not reach a private address with %j', async (args) => {
    const { url, requests } = await serve(page);
    expect((await fetched(url, args)).isError).toBe(true);
    expect(requests).toEqual([]);
  });

  it('does not follow a redirect to a host that no rule allows', async () => {
    const other = await serve(page);
    const { url } = await serve((response) =>
      response.writeHead(301, { location: `http://localhost:${other.port}/` }).end(),
    );
    const result = await fetched(url, ['--allowedTools', `WebFetch(domain:${new URL(url).host})`]);
    expect(result).toEqual({ isError: true, text: expect.stringContaining('redirects to http://localhost') });
    expect(other.requests).toEqual([]);
  });

  it("uses the session's proxy", async () => {
    const [proxy, origin] = await Promise.all([serve(page), serve(page)]);
    const url = `http://localhost:${origin.port}/a`;
    await fetched(url, ['--permission-mode', 'allow'], { HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' });
    expect(proxy.requests.map((request) => request.url)).toEqual([url]);
    expect(origin.requests).toEqual([]);
  });
});

describe('WebSearch', () => {
  const call = (input) => [{ tool: 'WebSearch', input }];
  const searched = (content) => [
    { verbatim: { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'node' } } },
    { verbatim: { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content } },
  ];

  it('runs the server tool in a request of its own, and gives the summary with its sources', async () => {
    const stage = await openStage();
    const found = [
      { type: 'web_search_result', url: 'https://example.com/24', title: 'Node 24', encrypted_content: 'opaque' },
    ];
    stage.model.play(call({ query: 'node', allowed_domains: ['https://example.com'] }), [
      ...searched(found),
      { text: 'It is ' },
      { text: 'version 24.' },
    ]);
    await stage.claw(['-p', 'search']);
    expect(stage.model.requests[1].body.tools).toMatchObject([
      { type: 'web_search_20260318', allowed_callers: ['direct'], allowed_domains: ['example.com'] },
    ]);
    const text = 'It is version 24.\n\nSources:\n- [Node 24](https://example.com/24)';
    expect(stage.results()).toEqual([{ isError: false, text }]);
  });

  it("reports the server's failure, and a filter that the API would refuse", async () => {
    const stage = await openStage();
    stage.model.play(
      call({ query: 'node' }),
      searched({ type: 'web_search_tool_result_error', error_code: 'too_many_requests' }),
      call({ query: 'node', allowed_domains: ['a.example'], blocked_domains: ['b.example'] }),
    );
    await stage.claw(['-p', 'search']);
    expect(stage.results()).toEqual([
      { isError: true, text: expect.stringContaining('too_many_requests') },
      { isError: true, text: expect.stringContaining('not both') },
    ]);
  });

  it('is not offered to a local model', async () => {
    const stage = await openStage();
    stage.model.play(call({ query: 'node' }));
    await stage.claw(['-p', 'search', '--model', 'qwen3']);
    expect(JSON.stringify(stage.model.requests[0].body)).not.toContain('WebSearch');
    expect(stage.results()).toMatchObject([{ isError: true }]);
  });
});
