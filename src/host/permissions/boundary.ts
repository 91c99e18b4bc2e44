import { coveredBy, escapeGlob, splitGlob } from '../../sdk/path-globs.ts';
import { isInside } from '../../sdk/paths.ts';
import type { Boundary } from './contract.ts';
import { domainIn } from './domains.ts';
import { globsIn, type Policy, type PolicyRule } from './policy.ts';

/** The policy in the terms of the operating system's confinement. */
export function boundaryOf(policy: Policy, level: 'read-only' | 'workspace-write'): Boundary {
  const { rules, settings } = policy;
  const unreadable = globsIn(rules.deny, 'read');
  const { closed, open } = policy.stores();
  const isDenied = coveredBy(unreadable);
  const writable = level === 'read-only' ? [] : policy.writable;
  const inWritable = (file: string): boolean =>
    writable.some((folder) => isInside(file, folder) || isInside(folder, file));
  const { usual, unusual } = level === 'read-only' ? { usual: [], unusual: [] } : policy.protectedFiles();
  const unwritable = globsIn(rules.deny, 'write').filter((glob) => inWritable(splitGlob(glob).base));
  const isPlain = (glob: string): boolean => splitGlob(glob).pattern === '';
  return {
    writable,
    protectedPaths: [...usual, ...unwritable.filter(isPlain).map((glob) => splitGlob(glob).base)].filter(inWritable),
    protectedGlobs: unwritable.filter((glob) => !isPlain(glob)),
    unusualPaths: unusual.filter(inWritable),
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
