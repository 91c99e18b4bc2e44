// What /undo and /rewind share: show the way back, ask, and take it.
import { confirm, type CommandOutput, type Context, type Restoration, type View } from '../../sdk/index.ts';

const MAX_LISTED = 30;
const SWITCHES = new Set(['--yes', '--skip-conflicts']);

export interface Switches {
  yes: boolean;
  skipConflicts: boolean;
}

export function parseWords(line = ''): Switches & { words: string[] } {
  const words = line.split(/\s+/).filter(Boolean);
  return {
    yes: words.includes('--yes'),
    skipConflicts: words.includes('--skip-conflicts'),
    words: words.filter((word) => !SWITCHES.has(word)),
  };
}

/** Resolves to the reason to stop, or to undefined once the person has seen the plan and agreed. */
export async function objectionTo(
  plan: Restoration,
  question: string,
  { yes, skipConflicts }: Switches,
  { ask, host }: Context,
): Promise<CommandOutput | undefined> {
  if (plan.paths.length > 0 && host.permissions.mode() === 'read-only') {
    return failure('Files cannot change in read-only mode. Change the mode first.');
  }
  const views = [
    ...plan.diffs,
    ...listed('Changed by a command and not captured, so left as it is:', plan.uncaptured),
    ...listed('In conflict with a later change:', plan.conflicts),
  ];
  if (plan.conflicts.length > 0 && !skipConflicts) {
    const stop = failure(
      'Stopped at a conflict, and nothing was changed. To take back the rest, add --skip-conflicts.',
    );
    return { ...stop, views: [...views, ...stop.views] };
  }
  if (yes) host.show(views);
  else if (!(await confirm(ask, question, views))) {
    return host.interactive
      ? message('Nothing was changed.')
      : failure('Nothing was changed. To go ahead without a question, add --yes.');
  }
  return undefined;
}

/** Changes the files, and tells the model. `moveConversation` goes first, so that the note is not rewound with it. */
export async function restore(plan: Restoration, { host }: Context, moveConversation?: () => void): Promise<void> {
  await plan.apply(moveConversation && host.conversation.position());
  moveConversation?.();
  if (plan.paths.length === 0) return;
  host.conversation.addNote(
    `The user took back ${plan.subject}. These files changed: ${shortened(plan.paths).join(', ')}`,
  );
}

export function fileCount({ paths }: Restoration): string {
  return `${paths.length} ${paths.length === 1 ? 'file' : 'files'}`;
}

export function message(text: string): { views: View[] } {
  return { views: [{ type: 'text', text }] };
}

function failure(text: string): { views: View[]; isError: true } {
  return { ...message(text), isError: true };
}

export function listed(title: string, items: string[]): View[] {
  return items.length === 0 ? [] : [{ type: 'list', title, items: shortened(items) }];
}

function shortened(items: string[]): string[] {
  return items.length > MAX_LISTED ? [...items.slice(0, MAX_LISTED), `and ${items.length - MAX_LISTED} more`] : items;
}
