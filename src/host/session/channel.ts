/** Carries items from any number of producers to one consumer, in order. */
export class Channel<T> {
  #items: T[] = [];
  #isClosed = false;
  #isUnwatched = false;
  #wakeConsumer: (() => void) | undefined;
  #wakeProducer: (() => void) | undefined;

  push(item: T): void {
    this.#items.push(item);
    this.#wakeConsumer?.();
  }

  /** Pushes, and waits until the consumer is ready for more. Only one producer may use it. */
  send(item: T): Promise<void> | undefined {
    this.push(item);
    return this.#isUnwatched ? undefined : new Promise((resolve) => (this.#wakeProducer = resolve));
  }

  /** The producer no longer waits, since the consumer may never come back. */
  unblock(): void {
    this.#isUnwatched = true;
    this.#wakeProducer?.();
  }

  close(): void {
    this.#isClosed = true;
    this.#wakeConsumer?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<T, void> {
    for (;;) {
      while (this.#items.length > 0) for (const item of this.#items.splice(0)) yield item;
      this.#wakeProducer?.();
      if (this.#isClosed) return;
      await new Promise<void>((resolve) => (this.#wakeConsumer = resolve));
    }
  }
}
