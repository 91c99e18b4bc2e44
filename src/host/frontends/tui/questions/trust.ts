import type { PermissionPrompter } from '../../../session/contract.ts';

/** Asks whether a project's own settings may do the things listed. Anything but a yes is a no. */
export async function askTrust(prompter: Required<PermissionPrompter>, pending: string[]): Promise<boolean> {
  const answer = await prompter.ask(
    {
      text: 'Do you trust this project?',
      views: [{ type: 'list', title: 'With your trust, its settings would:', items: pending }],
      choices: [
        { value: 'no', label: 'No, go on without these' },
        { value: 'yes', label: 'Yes, trust it', description: 'claw asks again if any of this changes' },
      ],
    },
    new AbortController().signal,
  );
  return answer?.[0] === 'yes';
}
