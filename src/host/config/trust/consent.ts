import { isDeepStrictEqual } from 'node:util';
import type { Ask } from '../../../sdk/index.ts';
import type { SettingEntry } from '../entries.ts';
import type { CheckedPart, Consent } from './trust.ts';

/** A change made through claw trusts what it added, and nothing else that the file holds. */
export function consentToEdit(sources: string[], asked: SettingEntry[]): Consent {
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

/** Asks in a running session. Anything but a yes is a no. */
export async function askAboutChanges(ask: Ask, pending: string[]): Promise<boolean> {
  const answer = await ask({
    text: 'The config or its code has changed. Do you trust the change?',
    views: [{ type: 'list', title: 'With your trust, the config now:', items: pending }],
    choices: [
      { value: 'no', label: 'No', description: 'Changed code does not run, and restrictions stay in force' },
      { value: 'yes', label: 'Yes, trust it' },
    ],
    grantsTrust: true,
  });
  return answer?.length === 1 && answer[0] === 'yes';
}
