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

/** Computes again only when an argument differs from the last call's. */
export function rememberLast<Args extends unknown[], Result>(
  compute: (...args: Args) => Result,
): (...args: Args) => Result {
  let last: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (last === undefined || last.args.some((arg, index) => arg !== args[index])) {
      last = { args, result: compute(...args) };
    }
    return last.result;
  };
}
