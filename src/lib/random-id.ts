// Names that must differ, but need not be secret. They do not use node:crypto, which takes milliseconds to load.

export function randomId(): string {
  return Math.random().toString(36).slice(2);
}

/** A UUID of version 4. */
export function randomUuid(): string {
  const digit = (least: number, count: number): string => (least + Math.floor(Math.random() * count)).toString(16);
  return 'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replaceAll(/[xy]/g, (mark) =>
    mark === 'x' ? digit(0, 16) : digit(8, 4),
  );
}
