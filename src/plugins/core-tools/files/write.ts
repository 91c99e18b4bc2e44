import { encodingOf } from '../../../lib/files/file-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { changeTo, openTarget, type Change } from './change.ts';
import { crToLf, hasOnlyCr, lfToCr, toLf } from './line-endings.ts';
import { rewrite } from './rewrite.ts';

export async function planWrite(input: { path: string; content: string }, context: ToolContext): Promise<Change> {
  if (input.path.endsWith('/')) throw new Error(`${input.path} names a folder. Name a file in it.`);
  const target = await openTarget(input.path, context);
  const content = input.content.toWellFormed();
  if (!target.stats) return changeTo(target, content, `Created ${target.name}.`, context);
  // The file keeps its own byte order mark, so a second one must not follow it.
  const body = encodingOf(target.bytes).bom.length > 0 ? content.replace(/^\ufeff/, '') : content;
  // A read does not show the final newline, so to leave it out is not to ask for its removal.
  const lacksBreak = body !== '' && endsInBreak(target.text) && !endsInBreak(body);
  const isLiteral = body.includes('\r\n');
  const whole = lacksBreak ? body + (isLiteral ? '\r\n' : '\n') : body;
  const text = isLiteral ? whole : inStyleOf(target.text, whole);
  const note = lacksBreak ? ' Its final newline was kept.' : '';
  return changeTo(target, text, `Wrote ${target.name}.${note}`, context);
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
