import { resolvePath, statOf } from '../../lib/files/paths.ts';
import { textOf, type ContentBlock } from '../../sdk/index.ts';
import { respelled } from '../scheduler/spelling.ts';
import type { Runtime } from './runtime.ts';

const MAX_ATTACHMENTS = 30;
const MENTION = /(?<![^\s（。，、；：])@(?:"([^"\n]+)"|(\S{1,4096}))/g;

export interface Attachments {
  blocks: ContentBlock[];
  seen: Record<string, string>;
}

/** Reads each `@path` in a prompt with read_file, so that the same rules hold. An `@word` that names no file is just text. */
export async function attachMentions(runtime: Runtime, text: string, signal: AbortSignal): Promise<Attachments> {
  const { workspace, outbox } = runtime.services;
  const paths = new Set<string>();
  for (const [, quoted, bare = ''] of text.matchAll(MENTION)) {
    const spellings =
      quoted === undefined
        ? [bare, bare.replace(/[.,;:!?)\]'"`]{1,4}$/, ''), bare.replace(/[）。，、；：！？].*/, '')]
        : [quoted];
    const found = spellings
      .map((path) => respelled(path, workspace))
      .find((path) => path !== '' && statOf(resolvePath(path, workspace)) !== undefined);
    if (found !== undefined) paths.add(found);
  }
  if (paths.size > MAX_ATTACHMENTS)
    outbox.warn(`Only the first ${MAX_ATTACHMENTS} of ${paths.size} files were attached.`);

  const attachments: Attachments = { blocks: [], seen: {} };
  for (const path of paths.values().take(MAX_ATTACHMENTS)) {
    const { result, seen } = await runtime.directCalls.call('read_file', { path }, signal);
    signal.throwIfAborted();
    if (result.isError) {
      outbox.warn(`@${path} was not attached. ${textOf(result.content)}`);
      continue;
    }
    attachments.blocks.push({ type: 'text', text: `The user attached ${path}:` }, ...result.content);
    Object.assign(attachments.seen, seen);
  }
  return attachments;
}
