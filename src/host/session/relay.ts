/** Hands each event on, and resolves to what the generator returns, which `for await` would drop. */
export async function relay<Event, Result>(
  events: AsyncGenerator<Event, Result>,
  send: (event: Event) => Promise<void> | void,
): Promise<Result> {
  for (;;) {
    const next = await events.next();
    if (next.done) return next.value;
    await send(next.value);
  }
}
