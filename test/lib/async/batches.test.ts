import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { inBatches } from '../../../src/lib/async/batches.ts';

it('groups what is ready at once, and does not wait for what comes later', async () => {
  const firstIsRead = Promise.withResolvers<void>();
  async function* source() {
    yield* [1, 2, 3];
    await firstIsRead.promise;
    yield* [4, 5];
  }
  const batches = inBatches(source());
  expect((await batches.next()).value).toEqual([1, 2, 3]);
  firstIsRead.resolve();
  expect(await Array.fromAsync(batches)).toEqual([[4, 5]]);
});

it("throws the source's error after the items before it", async () => {
  async function* source() {
    yield 1;
    throw new Error('broken');
  }
  const batches = inBatches(source());
  expect((await batches.next()).value).toEqual([1]);
  await expect(batches.next()).rejects.toThrow('broken');
});

it('ends the source when its reader stops', async () => {
  const ended = Promise.withResolvers<string>();
  async function* source() {
    try {
      for (;;) yield await sleep(1);
    } finally {
      ended.resolve('ended');
    }
  }
  for await (const _batch of inBatches(source())) break;
  expect(await ended.promise).toBe('ended');
});
