/** Makes a value on first use, so that a session that never needs it does not pay for it at start-up. */
export function lazy<T>(make: () => T): Lazy<T> {
  let made: { value: T } | undefined;
  return Object.assign(() => (made ??= { value: make() }).value, { ifMade: () => made?.value });
}

export interface Lazy<T> {
  (): T;
  /** The value, only if something has asked for it already. */
  ifMade(): T | undefined;
}
