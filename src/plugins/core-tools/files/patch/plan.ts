import { messageOf, type ToolContext } from '../../../../sdk/index.ts';
import { changeOf, fileChange, type Change, type FileChange } from '../change.ts';
import { changedLines, rowsPerFile } from '../excerpt.ts';
import { ALL_LINES } from '../line-ranges.ts';
import type { PatchChange, PatchChanges, PatchHunk, WholeFileChange } from './changes.ts';
import { Drafts, type Content, type Draft } from './drafts.ts';

const MAX_NAMED = 10;

/** Each section works on what those before it left. One failure fails all, and the error names every one. */
export async function planPatch({ changes }: PatchChanges, context: ToolContext): Promise<Change> {
  const drafts = new Drafts(context);
  const failures: string[] = [];
  const failedPaths = new Set<string | undefined>();
  for (const step of stepsOf(changes)) {
    const { path, moved_from: source } = Array.isArray(step) ? { path: step[0]!.path, moved_from: undefined } : step;
    try {
      // What follows a failure in the same file would only repeat it.
      if (failedPaths.has(path) || failedPaths.has(source)) failedPaths.add(path);
      else await take(step, path, drafts);
    } catch (error) {
      context.signal.throwIfAborted();
      failures.push(messageOf(error));
      failedPaths.add(path);
    }
  }
  const all = drafts.all();
  const files: FileChange[] = [];
  for (const draft of all) {
    try {
      if (draft.content) files.push(fileChangeOf(draft, draft.content));
    } catch (error) {
      failures.push(`${draft.target.name}: ${messageOf(error)}`);
    }
  }
  if (failures.length > 0) {
    throw new Error(['No file was changed. Correct this, and send the whole patch again.', ...failures].join('\n'));
  }
  const removed = all.flatMap(({ target, content }) => (target.stats && !content ? [target] : []));
  const deleted = removed.filter((target) => !files.some(({ movedFrom }) => movedFrom === target));
  const report = [
    ...all.flatMap((draft) => (draft.content ? reportOn(draft, draft.content, rowsPerFile(files.length)) : [])),
    ...deleted.map(({ name }) => `Deleted ${name}.`),
  ];
  return changeOf(files, report.join('\n') || 'The patch deleted what it added, so no file changed.', context, removed);
}

type Step = WholeFileChange | PatchHunk[];

function stepsOf(changes: PatchChange[]): Step[] {
  const steps: Step[] = [];
  for (const change of changes) {
    const last = steps.at(-1);
    if ('content' in change) steps.push(change);
    else if (Array.isArray(last) && last[0]?.path === change.path && last[0].section === change.section)
      last.push(change);
    else steps.push([change]);
  }
  return steps;
}

function take(step: Step, path: string, drafts: Drafts): Promise<void> {
  if (Array.isArray(step)) return drafts.update(path, step);
  if (step.deleted) return drafts.remove(path);
  return step.moved_from === undefined ? drafts.add(path, step.content) : drafts.move(step.moved_from, path);
}

function fileChangeOf({ target }: Draft, { origin, text, isNew }: Content): FileChange {
  if (isNew) return { ...fileChange(origin, text), target: { ...target, known: [ALL_LINES] } };
  const { bytes } = origin.isBinary ? origin : fileChange(origin, text);
  return { target, text, bytes, movedFrom: origin === target ? undefined : origin };
}

function reportOn({ target }: Draft, content: Content, maxRows: number): string[] {
  const { origin, text, isNew, mayShow, lines, notes } = content;
  const said = [
    ...notes.slice(0, MAX_NAMED),
    ...(notes.length > MAX_NAMED ? ['Later hunks have such notes too.'] : []),
  ];
  if (isNew) return [[`${target.stats ? 'Wrote' : 'Created'} ${target.name}.`, ...said].join(' ')];
  if (origin === target && text === target.text) return [`The patch leaves ${target.name} as it was.`];
  const places =
    lines.length > MAX_NAMED
      ? `in ${lines.length} places`
      : `at line${lines.length > 1 ? 's' : ''} ${lines.join(', ')}`;
  const move = `Moved ${origin.name} to ${target.name}${lines.length > 0 ? `, and edited it ${places}` : ''}.`;
  const summary = [origin === target ? `Edited ${target.name} ${places}.` : move, ...said].join(' ');
  // The model must see what came of an assumption, also in lines that it has read.
  const known = origin.isSeen && notes.length === 0 ? origin.known : [];
  return [summary, ...(mayShow ? changedLines(origin.text, text, known, maxRows, lines.length > 1 ? 1 : 3) : [])];
}
