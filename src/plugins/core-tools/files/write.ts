import { encodingOf } from '../../../lib/files/file-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { changeOf, fileChange, type Change } from './change.ts';
import { crToLf, hasOnlyCr, lfToCr, toLf } from './line-endings.ts';
import { ALL_LINES, gapsIn, rangeText, type LineRange } from './line-ranges.ts';
import { locate } from './locate.ts';
import { rewrite } from './rewrite.ts';
import { openTarget, requireSeen } from './target.ts';

const MAX_NAMED_RANGES = 10;

export async function planWrite(input: { path: string; content: string }, context: ToolContext): Promise<Change> {
  if (input.path.endsWith('/')) throw new Error(`${input.path} names a folder. Name a file in it.`);
  const target = await openTarget(locate(input.path, context), context);
  const unseen = gapsIn(await requireSeen(target, context), ALL_LINES);
  if (unseen.length > 0) throw notSeenWhole(target.name, unseen);
  const changeTo = (text: string, summary: string): Change =>
    changeOf([fileChange({ ...target, known: [ALL_LINES] }, text)], summary, context);
  const content = input.content.toWellFormed();
  if (!target.stats) return changeTo(content, `Created ${target.name}.`);
  // The file keeps its own byte order mark, so a second one must not follow it.
  const body = encodingOf(target.bytes).bom.length > 0 ? content.replace(/^\ufeff/, '') : content;
  // A read does not show the final newline, so to leave it out is not to ask for its removal.
  const lacksBreak = body !== '' && endsInBreak(target.text) && !endsInBreak(body);
  const isLiteral = body.includes('\r\n');
  const whole = lacksBreak ? body + (isLiteral ? '\r\n' : '\n') : body;
  const text = isLiteral ? whole : inStyleOf(target.text, whole);
  const note = lacksBreak ? ' Its final newline was kept.' : '';
  return changeTo(text, `Wrote ${target.name}.${note}`);
}

function notSeenWhole(name: string, unseen: LineRange[]): Error {
  const lines = unseen.slice(0, MAX_NAMED_RANGES).map((range) => rangeText(range).replace(/-$/, ' to the end'));
  return new Error(
    `${name} has not been read whole, so this could lose lines ${lines.join(', ')}${unseen.length > lines.length ? ', …' : ''}. ` +
      'Read them first, or use edit_file, or remove the file if none of it should stay.',
  );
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
