import path from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import { parsePatch } from 'diff';
import { pathFields, textsIn } from '../../../lib/schema/field-paths.ts';
import { fenced } from '../../../lib/text/backticks.ts';
import { textOf, type Host, type ToolCall, type ToolResult, type View } from '../../../sdk/index.ts';
import { viewText } from '../view-text.ts';

/** A call as an editor lists it. `named` are its paths, where they are not in fields of its input. */
export function describeCall(
  host: Host,
  { id, name, input }: ToolCall,
  summary: string,
  named?: string[],
): acp.ToolCall {
  const tool = host.tools.list().find((manifest) => manifest.name === name);
  const { reads = [], writes = [], command, url } = tool?.access ?? {};
  const declared = command ? 'execute' : url ? 'fetch' : writes[0] ? 'edit' : reads[0] ? 'read' : 'other';
  const paths = named ?? textsIn(input, pathFields(tool?.access));
  return {
    toolCallId: id,
    name,
    title: command && summary ? summary : `${tool?.aliases?.[0] ?? name} ${summary}`.trim(),
    kind: tool?.kind ?? declared,
    locations: paths.map((file) => ({ path: path.resolve(host.workspace.cwd, file) })),
    rawInput: input,
  };
}

export function markdownContent(text: string): acp.ToolCallContent {
  return { type: 'content', content: { type: 'text', text } };
}

export function viewMarkdown(view: View): string {
  if (view.type === 'markdown') return view.text;
  return view.type === 'diff' ? fenced(view.patch, 'diff') : fenced(viewText(view));
}

export function viewContent(view: View, cwd: string): acp.ToolCallContent[] {
  const diffs = view.type === 'diff' ? hunkDiffs(path.resolve(cwd, view.path), view.patch) : [];
  return diffs.length > 0 ? diffs : [markdownContent(viewMarkdown(view))];
}

export function resultContent({ content, views }: ToolResult, cwd: string, isFenced: boolean): acp.ToolCallContent[] {
  if (views.length > 0) return views.flatMap((view) => viewContent(view, cwd));
  const text = textOf(content);
  const images = content.flatMap((block): acp.ToolCallContent[] =>
    block.type === 'image'
      ? [{ type: 'content', content: { type: 'image', mimeType: block.source.media_type, data: block.source.data } }]
      : [],
  );
  return text.trim() === '' ? images : [markdownContent(isFenced ? fenced(text) : text), ...images];
}

/** The protocol takes the text before and after, which a patch holds for each of its hunks. */
function hunkDiffs(file: string, patch: string): acp.ToolCallContent[] {
  try {
    return parsePatch(patch).flatMap(({ hunks }) =>
      hunks.map(({ lines, oldLines }) => ({
        type: 'diff' as const,
        path: file,
        oldText: oldLines === 0 ? null : sideOf(lines, '-'),
        newText: sideOf(lines, '+'),
      })),
    );
  } catch {
    // A plugin's patch may be malformed, and is then shown as text.
    return [];
  }
}

function sideOf(lines: string[], mark: '-' | '+'): string {
  const ending = (index: number): string => (lines[index + 1]?.startsWith('\\') ? '' : '\n');
  return lines
    .map((line, index) => (line[0] === mark || line[0] === ' ' ? line.slice(1) + ending(index) : ''))
    .join('');
}
