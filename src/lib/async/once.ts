/** Makes a value on first use, so that a session that never needs it does not pay for it at start-up. */
export function once<T>(make: () => T): () => T {
  let made: { value: T } | undefined;
  return () => (made ??= { value: make() }).value;
}
