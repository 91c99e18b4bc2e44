export interface Lazy<T> {
  (): Promise<T>;
  /** The value, only if something has asked for it already. */
  ifMade(): Promise<T> | undefined;
}

export function lazy<T>(make: () => Promise<T>): Lazy<T> {
  let value: Promise<T> | undefined;
  return Object.assign(() => (value ??= make()), { ifMade: () => value });
}
