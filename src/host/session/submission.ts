import { joinTexts } from '../../lib/text/strings.ts';
import type { ContentBlock } from '../../sdk/index.ts';
import type { Prompt } from './contract.ts';
import { attachMentions } from './mentions.ts';
import type { Runtime } from './runtime.ts';

/** A hook has turned a prompt down, without asking for the turn's end. */
export class PromptRefusedError extends Error {}

export interface Submission {
  typed: Prompt;
  /** What the model gets. It differs from what was typed when a command made it. */
  text: string;
  steering: boolean;
}

/** Puts a prompt into the log with its attachments, and resolves to its id. If this throws, nothing was logged. */
export async function submit(runtime: Runtime, submission: Submission, signal: AbortSignal): Promise<string> {
  const { typed, text, steering } = submission;
  const { block, halt, context } = await runtime.fireHooks('UserPromptSubmit', { prompt: typed.text }, signal);
  const refusal = joinTexts(block, halt);
  if (refusal !== undefined) {
    throw new (halt === undefined ? PromptRefusedError : Error)(`A hook refused the prompt: ${refusal}`);
  }
  const given = await Promise.all((typed.blocks ?? []).map((one) => vetted(one, runtime.services.outbox.warn)));
  const { blocks, seen } = await attachMentions(runtime, typed.text, signal);
  // A hook that was cut short has not agreed to the prompt, and its files may be missing.
  signal.throwIfAborted();
  const conversation = runtime.scope.conversation();
  if (context !== undefined) conversation.note(context);
  return conversation.record({ type: 'prompt', text, blocks: [...given, ...blocks], seen, steering });
}

/** An image that the API would refuse gives way to a line that says why. */
async function vetted(block: ContentBlock, warn: (text: string) => void): Promise<ContentBlock> {
  if (block.type !== 'image') return block;
  const { imageOrNote } = await import('../../lib/media/images.ts');
  const accepted = await imageOrNote(block.source.data);
  if (accepted.type === 'text') warn(accepted.text);
  return accepted;
}
