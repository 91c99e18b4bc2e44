import { afterEach, expect, test, vi } from 'vitest';
import { openSession, probeTool } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

afterEach(() => void vi.restoreAllMocks());

/** A session with a server that never answers, in which a search's own deadline never comes. */
async function besideMuteServer() {
  const { host } = await openSession(await openStage());
  vi.spyOn(AbortSignal, 'timeout').mockImplementation(() => new AbortController().signal);
  host.tools.expect('mcp__mute__', new Promise(() => {}));
  const search = async (query: string) =>
    JSON.stringify((await host.tools.call('ToolSearch', { query }, new AbortController().signal)).content);
  return { host, search };
}

test('a mute server does not hold a search that has an answer', async () => {
  const { search } = await besideMuteServer();
  expect(await search('notebook')).toMatch(/NotebookEdit.*Still connecting: mcp__mute__/);
});

test('a search waits for the server that answers it, and no longer', async () => {
  const { host, search } = await besideMuteServer();
  const arrival = Promise.withResolvers<void>();
  host.tools.expect('mcp__zoo__', arrival.promise);
  const found = search('giraffe');
  await search('notebook');
  host.plugins.register({ name: 'zoo', tools: [probeTool('mcp__zoo__giraffe', () => '')] });
  arrival.resolve();
  expect(await found).toContain('mcp__zoo__giraffe');
});

test('a server that has had its time holds no further search', async () => {
  const { search } = await besideMuteServer();
  vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 6000);
  expect(await search('giraffe')).toContain('No tool matches');
});
