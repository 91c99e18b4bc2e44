import { encodingOf } from '../../../sdk/files/file-text.ts';
import type { ToolContext } from '../../../sdk/index.ts';
import { changeTo, openTarget, type Change } from './change.ts';
import { toLf } from './match.ts';
import { rewrite } from './rewrite.ts';

export async function planWrite(input: { path: string; content: string }, context: ToolContext): Promise<Change> {
  if (input.path.endsWith('/')) throw new Error(`${input.path} names a folder. Name a file in it.`);
  const target = await openTarget(input.path, context);
  const content = input.content.toWellFormed();
  if (!target.stats) return changeTo(target, content, `Created ${target.name}.`, context);
  // The file keeps its own byte order mark, so a second one must not follow it.
  const body = encodingOf(target.bytes).bom.length > 0 ? content.replace(/^\ufeff/, '') : content;
  const hasBytesToKeep = target.text.includes('\r\n') || !target.text.isWellFormed();
  const lineEnding = /\r?\n/.exec(target.text)?.[0] ?? '\n';
  const text =
    hasBytesToKeep && !body.includes('\r\n')
      ? rewrite({ found: target.text, from: toLf(target.text.toWellFormed()), to: body, lineEnding })
      : body;
  return changeTo(target, text, `Wrote ${target.name}.`, context);
}
