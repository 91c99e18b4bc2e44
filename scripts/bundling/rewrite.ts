import type { Plugin } from 'rolldown';

/**
 * A plugin that changes the code of some modules. The build fails unless each change alters at least one of them,
 * so that an upgrade cannot quietly undo it. `changes` are named by what they look for.
 */
export function rewrite(name: string, files: RegExp, changes: Record<string, (code: string) => string>): Plugin {
  const unused = new Set(Object.keys(changes));
  return {
    name,
    transform: {
      filter: { id: files },
      handler: (original) =>
        Object.entries(changes).reduce((code, [subject, change]) => {
          const changed = change(code);
          if (changed !== code) unused.delete(subject);
          return changed;
        }, original),
    },
    buildEnd(error) {
      if (error === undefined) assertFound(name, unused);
    },
  };
}

export function assertFound(name: string, missing: Iterable<string>): void {
  const list = [...missing].join(', ');
  if (list !== '') throw new Error(`The bundle no longer has ${list}. Update scripts/bundling/${name}.ts.`);
}
