import { coveredBy, escapeGlob, splitGlob } from '../../lib/files/path-globs.ts';
import { realPath, resolvePath } from '../../lib/files/paths.ts';
import type { Boundary } from './contract.ts';
import { domainIn } from './domains.ts';
import { globsIn, type Policy, type PolicyRule } from './policy.ts';
import { personalFiles } from './sensitive-paths.ts';

/** The allow rule that lets sandboxed commands write in a folder, as in `SandboxWrite(~/.rustup)`. */
export const FOLDER_RULE = 'SandboxWrite';

/** The policy in the terms of the operating system's confinement. */
export function boundaryOf(policy: Policy, level: 'read-only' | 'workspace-write'): Boundary {
  const { rules, settings, workspace } = policy;
  const unreadable = globsIn(rules.deny, 'read');
  const { closed, open } = policy.stores();
  const isDenied = coveredBy(unreadable);
  const isPlain = (glob: string): boolean => splitGlob(glob).pattern === '';
  const plainPaths = (globs: string[]): string[] => globs.filter(isPlain).map((glob) => splitGlob(glob).base);
  const allowed = plainPaths(
    rules.allow.filter(({ tool }) => tool === FOLDER_RULE.toLowerCase()).flatMap((rule) => rule.globs()),
  );
  const sockets = (settings.sandbox?.network?.allowUnixSockets ?? []).map((file) =>
    realPath(resolvePath(file, workspace)),
  );
  const unwritable = globsIn(rules.deny, 'write');
  return {
    ...(level === 'read-only'
      ? { writable: [], protectedPaths: [] }
      : {
          writable: policy.writable,
          shared: [...policy.temp().folders, ...allowed],
          protectedPaths: [...personalFiles(workspace), ...policy.temp().reserved, ...plainPaths(unwritable)],
          protectedGlobs: unwritable.filter((glob) => !isPlain(glob)),
          // Docker's, for one, can write anywhere.
          sockets,
        }),
    hiddenPaths: [...closed.map(escapeGlob), ...unreadable],
    readable: open.filter((file) => !isDenied(file)),
    domains: openDomains(settings.sandbox?.network?.allowedDomains ?? [], rules),
  };
}

/** A listed domain is let through with no decision, so none is listed that a deny or ask rule could touch. */
function openDomains(listed: string[], rules: Policy['rules']): string[] {
  const named = (list: PolicyRule[]): string[] => list.flatMap(({ specifier }) => domainIn(specifier) ?? []);
  const stem = (domain: string): string => domain.toLowerCase().replaceAll(/^\*\.?|:\d+$/g, '');
  const restricted = named([...rules.deny, ...rules.ask]).map(stem);
  const overlaps = (domain: string): boolean =>
    restricted.some((other) => other.endsWith(domain) || domain.endsWith(other));
  return [...new Set([...listed, ...named(rules.allow)])].filter((domain) => !overlaps(stem(domain)));
}
