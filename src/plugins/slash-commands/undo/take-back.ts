// What /undo, /rewind and /changes share: show the changes, ask, and take back the chosen ones.
import type {
  Choice,
  CommandOutput,
  Context,
  PlannedChange,
  Rejection,
  Restoration,
  Selection,
  View,
} from '../../../sdk/index.ts';
import type { Switches } from './arguments.ts';
import { askRejections, presetRejections } from './ask.ts';
import { noteOf, type Rejected } from './note.ts';
import { changeViews, fileCount, inGroups, limitViews, listed, reviewItems, text } from './views.ts';

export const NOTHING_CHANGED = 'Nothing was changed.';
const READ_ONLY = 'Files cannot change in read-only mode. Change the mode first.';
export const YES_OR_NO: Choice[] = [
  { value: 'yes', label: 'Yes' },
  { value: 'no', label: 'No' },
];

export interface Undo extends Switches {
  /** Moves the conversation, if that goes back too. */
  moveConversation?: () => void;
  /** The sentence that ends the report. */
  next: string;
}

/** Shows a plan, asks, and carries it out. `isDone` says whether it came to that. */
export async function takeBack(
  plan: Restoration,
  undo: Undo,
  context: Context,
): Promise<CommandOutput & { isDone?: true }> {
  const { yes, skipConflicts, skipUnsure, moveConversation, next } = undo;
  const { host, ask } = context;
  if (plan.changes.length > 0 && host.permissions.mode() === 'read-only') return failure(READ_ONLY);
  const changes = inGroups(plan.changes);
  const isPreset = ({ isSuggested, during }: PlannedChange): boolean => isSuggested && !(skipUnsure && during);
  const diffs = changeViews(changes.filter(isPreset), 'undo');
  const spared = changes
    .filter((it) => !isPreset(it))
    .map(
      ({ path, during }) =>
        `${path} (${during ? `changed while \`${during}\` ran` : 'checked out by git, and HEAD stays'})`,
    );
  const views = [...listed('Left as it is, unless you choose it or name its path:', spared), ...limitViews(plan)];
  if (plan.conflicts.length > 0 && !skipConflicts) {
    const stop = 'Stopped at a conflict, and nothing was changed. To take back the rest, add --skip-conflicts.';
    return failure(stop, [...diffs, ...views]);
  }

  const scope = (chosen: Rejection[]): string => scopeOf(selectionOf(changes, chosen), moveConversation !== undefined);
  const items = reviewItems(changes, isPreset);
  const preset = presetRejections(items);
  if (yes) host.show([...diffs, ...views]);
  const question = { text: `Take back ${plan.subject} (${scope(preset)})?`, choices: YES_OR_NO, items, diffs, views };
  const rejections = yes ? preset : await askRejections(ask, question);
  if (!rejections && !host.interactive) return failure(`${NOTHING_CHANGED} To go ahead without a question, add --yes.`);
  // To keep everything is to say no, unless nothing was proposed but to move the conversation or to close an undo.
  const isDeclined = rejections?.length === 0 && (preset.length > 0 || !(moveConversation || plan.isUnfinished));
  if (!rejections || isDeclined) return message(NOTHING_CHANGED);

  const rejected = { subject: plan.subject, items, rejections, isReview: false };
  const left = await reject(plan, changes, rejected, context, undo);
  const report = text(`Took back ${plan.subject} (${scope(rejections)}). ${next}`);
  return { views: [...left, report], isDone: true };
}

/** Changes the files, and tells the model. Resolves to a list of what had to be left. */
export async function reject(
  plan: Restoration,
  changes: PlannedChange[],
  rejected: Rejected,
  { host }: Context,
  { moveConversation, skipConflicts }: Partial<Undo> = {},
): Promise<View[]> {
  const selection = selectionOf(changes, rejected.rejections);
  if (selection.length > 0 && host.permissions.mode() === 'read-only') throw new Error(READ_ONLY);
  const position = moveConversation && host.conversation.position();
  const history = selection.flatMap(({ change }) => change.details ?? []);
  // A secret is known by the file that holds it, so it is masked while it is still there.
  const note = host.secrets.mask(noteOf(rejected, history, plan.uncaptured));
  const left = await plan.apply(selection, { position, skipsFailures: skipConflicts });
  // First, so that the note is not rewound with it.
  moveConversation?.();
  if (selection.length > 0) host.conversation.addNote(note);
  return listed('Could not be taken back:', left);
}

export function selectionOf(changes: PlannedChange[], rejections: Rejection[]): Selection[] {
  return [...Map.groupBy(rejections, ({ item }) => changes[item])].flatMap(([change, parts]) => {
    const hunks = parts.flatMap(({ hunk }) => hunk ?? []);
    return change ? { change, hunks: hunks.length === parts.length ? hunks : undefined } : [];
  });
}

/** As in `2 files, git's history and the conversation`. */
export function scopeOf(selection: Selection[], hasConversation = false): string {
  const files = selection.filter(({ change }) => change.details === undefined);
  const [whole, inPart] = [files.filter(({ hunks }) => !hunks).length, files.filter(({ hunks }) => hunks).length];
  const parts = [
    ...(whole > 0 ? [fileCount(whole)] : []),
    ...(inPart > 0 ? [`part of ${fileCount(inPart)}`] : []),
    ...(files.length < selection.length ? ["git's history"] : []),
    ...(hasConversation ? ['the conversation'] : []),
  ];
  return parts.length > 1 ? `${parts.slice(0, -1).join(', ')} and ${parts.at(-1)}` : (parts[0] ?? fileCount(0));
}

export function message(content: string, above: View[] = []): { views: View[] } {
  return { views: [...above, text(content)] };
}

function failure(content: string, above?: View[]): CommandOutput {
  return { ...message(content, above), isError: true };
}
