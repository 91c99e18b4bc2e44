import { setImmediate as nextTurn } from 'node:timers/promises';

/**
 * Groups the items that a source has ready at once, such as the events in one chunk from the network. No item waits for
 * a later one beyond the end of the event loop's turn.
 */
export async function* inBatches<T>(source: AsyncIterable<T>): AsyncGenerator<T[], void> {
  const ready: T[] = [];
  let isOver = false;
  let wake: (() => void) | undefined;

  async function gather(): Promise<void> {
    for await (const item of source) {
      if (isOver) return;
      ready.push(item);
      wake?.();
    }
  }
  const gathering = gather().finally(() => {
    isOver = true;
    wake?.();
  });
  // A failure is thrown below, after the items that came before it.
  gathering.catch(() => {});

  try {
    while (!isOver || ready.length > 0) {
      if (ready.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      wake = undefined;
      if (!isOver) await nextTurn();
      if (ready.length > 0) yield ready.splice(0);
    }
    await gathering;
  } finally {
    isOver = true;
  }
}
