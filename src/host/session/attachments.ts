import { pathOnDisk } from '../../lib/files/lookalikes.ts';
import { resolvePath, statOf } from '../../lib/files/paths.ts';
import { textOf, type ContentBlock } from '../../sdk/index.ts';
import type { AgentContext } from './agent-context.ts';
import type { Prompt } from './contract.ts';

const MAX_ATTACHMENTS = 30;
const MENTION = /(?<![^\s（。，、；：])@(?:"([^"\n]+)"|(\S{1,4096}))/g;

export interface Attachments {
  blocks: ContentBlock[];
  seen: Record<string, string>;
}

/** What goes before a prompt's text: the blocks that came with it, and the files that it mentions. */
export async function attachmentsOf(prompt: Prompt, agent: AgentContext, signal: AbortSignal): Promise<Attachments> {
  const given = await Promise.all((prompt.blocks ?? []).map((block) => checked(block, agent.services.events.warn)));
  const { blocks, seen } = await readMentions(agent, prompt.text, signal);
  return { blocks: [...given, ...blocks], seen };
}

/** An image that the API would refuse gives way to a line that says why. */
async function checked(block: ContentBlock, warn: (text: string) => void): Promise<ContentBlock> {
  if (block.type !== 'image') return block;
  const { imageOrNote } = await import('../../lib/media/images.ts');
  const accepted = await imageOrNote(block.source.data);
  if (accepted.type === 'text') warn(accepted.text);
  return accepted;
}

/** Reads each `@path` in a prompt with the tool that reads files, so that the same rules hold. An `@word` that names no file is just text. */
async function readMentions(agent: AgentContext, text: string, signal: AbortSignal): Promise<Attachments> {
  const { workspace, events, pluginHost } = agent.services;
  const paths = new Set<string>();
  for (const [, quoted, bare = ''] of text.matchAll(MENTION)) {
    const spellings =
      quoted === undefined
        ? [bare, bare.replace(/[.,;:!?)\]'"`]{1,4}$/, ''), bare.replace(/[）。，、；：！？].*/, '')]
        : [quoted];
    const found = spellings
      .map((path) => pathOnDisk(path, workspace))
      .find((path) => path !== '' && statOf(resolvePath(path, workspace)) !== undefined);
    if (found !== undefined) paths.add(found);
  }
  if (paths.size > MAX_ATTACHMENTS)
    events.warn(`Only the first ${MAX_ATTACHMENTS} of ${paths.size} files were attached.`);

  const attachments: Attachments = { blocks: [], seen: {} };
  const reader = pluginHost.toolWithRole('file-reader')?.manifest.name;
  if (reader === undefined) return attachments;
  for (const path of paths.values().take(MAX_ATTACHMENTS)) {
    const { result, seen } = await agent.scheduler.callDirectly(reader, { path }, signal);
    signal.throwIfAborted();
    if (result.isError) {
      events.warn(`@${path} was not attached. ${textOf(result.content)}`);
      continue;
    }
    attachments.blocks.push({ type: 'text', text: `The user attached ${path}:` }, ...result.content);
    Object.assign(attachments.seen, seen);
  }
  return attachments;
}
