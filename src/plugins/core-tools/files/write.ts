import { encodingOf } from '../../../lib/files/file-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { changeOf, fileChange, type Change } from './change.ts';
import { crToLf, hasOnlyCr, lfToCr, toLf } from './line-endings.ts';
import { ALL_LINES, gapsIn, rangeText } from './line-ranges.ts';
import { locate } from './locate.ts';
import { rewrite } from './rewrite.ts';
import { openTarget, requireSeen, type Target } from './target.ts';

const MAX_NAMED_RANGES = 10;

export async function planWrite(input: { path: string; content: string }, context: ToolContext): Promise<Change> {
  requireFileName(input.path);
  const target = await openTarget(locate(input.path, context), context);
  await requireSeenWhole(target, context);
  const { text, keptFinalNewline } = wholeText(target, input.content);
  const summary = `${target.stats ? 'Wrote' : 'Created'} ${target.name}.${keptFinalNewline ? ' Its final newline was kept.' : ''}`;
  return changeOf([fileChange({ ...target, known: [ALL_LINES] }, text)], summary, context);
}

export function requireFileName(path: string): void {
  if (path.endsWith('/')) throw new Error(`${path} names a folder. Name a file in it.`);
}

/** To replace a file must not lose a line that the model never saw. */
export async function requireSeenWhole(target: Target, context: ToolContext): Promise<void> {
  const unseen = gapsIn(await requireSeen(target, context), ALL_LINES);
  if (unseen.length === 0) return;
  const lines = unseen.slice(0, MAX_NAMED_RANGES).map((range) => rangeText(range).replace(/-$/, ' to the end'));
  throw new Error(
    `${target.name} has not been read whole, so this could lose lines ${lines.join(', ')}${unseen.length > lines.length ? ', …' : ''}. ` +
      'Read them first, or edit only a part of it, or remove the file if none of it should stay.',
  );
}

/** The model's `content` as the whole text of a file, in the style of the text that it replaces. */
export function wholeText(target: Target, written: string): { text: string; keptFinalNewline: boolean } {
  const content = written.toWellFormed();
  if (!target.stats) return { text: content, keptFinalNewline: false };
  // The file keeps its own byte order mark, so a second one must not follow it.
  const body = encodingOf(target.bytes).bom.length > 0 ? content.replace(/^\ufeff/, '') : content;
  // A read does not show the final newline, so to leave it out is not to ask for its removal.
  const lacksBreak = body !== '' && endsInBreak(target.text) && !endsInBreak(body);
  const isLiteral = body.includes('\r\n');
  const whole = lacksBreak ? body + (isLiteral ? '\r\n' : '\n') : body;
  return { text: isLiteral ? whole : inStyleOf(target.text, whole), keptFinalNewline: lacksBreak };
}

function endsInBreak(text: string): boolean {
  return text.endsWith('\n') || text.endsWith('\r');
}

/** `text`, which has LF line endings, with the line endings and the unreadable bytes of `old`. */
function inStyleOf(old: string, text: string): string {
  if (hasOnlyCr(old)) return lfToCr(inStyleOf(crToLf(old), crToLf(text)));
  if (!old.includes('\r\n') && old.isWellFormed()) return text;
  const lineEnding = /\r?\n/.exec(old)?.[0] ?? '\n';
  return rewrite({ found: old, from: toLf(old.toWellFormed()), to: text, lineEnding });
}
