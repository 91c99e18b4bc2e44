import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../entries.ts';
import type { CheckedPart, Consent } from './trust.ts';

/** A change made through claw trusts what it added, and nothing else that the file holds. */
export function consentToEdit(sources: string[], asked: Entry[]): Consent {
  return {
    sources,
    covers: (part) =>
      asked.some(({ source, key, value }) => source === part.source && isDeepStrictEqual(part.content, [key, value])),
  };
}

/** A yes covers what was shown, and not what has changed since. A config that is code brings its settings with it. */
export function consentToShown(shown: CheckedPart[]): Consent {
  return {
    sources: shown.filter(({ needsTrust, kind }) => needsTrust && kind !== 'removal').map(({ source }) => source),
    covers: (part) =>
      shown.some(
        ({ source, kind, version }) =>
          version === part.version || (source === part.source && kind === 'code' && part.kind !== 'code'),
      ),
  };
}
