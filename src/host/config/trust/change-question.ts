import type { Ask } from '../../../sdk/index.ts';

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
