import { estimateText } from '../history/tokens.ts';
import type { Agent } from './contract.ts';

/** No compaction can make the request fit the model's window. */
export class PromptTooLongError extends Error {
  /** `overflow` is the server's refusal. */
  constructor(overflow: Error) {
    const advice =
      'Shorten it, put its text in a file for the model to read in parts, or choose a model with a larger window.';
    super(`The prompt does not fit the model's window (${overflow.message}). ${advice}`, { cause: overflow });
  }
}

/** A compaction keeps the current prompt and its steering whole, so if they alone overflow, it would only lose the rest. */
export function promptExceedsWindow({ conversation: { history }, client, model }: Agent): boolean {
  const { contextWindow, isWindowAssumed } = client.describe(model);
  if (isWindowAssumed) return false;
  const from = history.currentRequest?.entry ?? 0;
  const kept = history.requests.filter(({ entry }) => entry >= from);
  return kept.reduce((sum, { text }) => sum + estimateText(text), 0) > contextWindow;
}
