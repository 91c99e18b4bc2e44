import type { History } from '../history/history.ts';
import { estimateBlocks, estimateText } from '../history/tokens.ts';
import type { ToolSpec } from '../model/contract.ts';

/** What fills the window: estimates, scaled so that they add up to what the server last measured. */
export function contextParts(
  prefix: { system: readonly string[]; tools: readonly ToolSpec[] },
  history: History,
): { label: string; tokens: number }[] {
  const [own = '', ...project] = prefix.system;
  const parts = new Map([
    ['System prompt', estimateText(own)],
    ['Project and memory files', estimateText(project.join(''))],
    ['Tools', estimateText(JSON.stringify(prefix.tools))],
  ]);
  for (const { role, content } of history.transcript.messages()) {
    for (const block of content) {
      const label =
        block.type === 'tool_result' ? 'Tool results' : role === 'user' ? 'Your prompts' : 'Replies and calls';
      parts.set(label, (parts.get(label) ?? 0) + estimateBlocks([block]));
    }
  }
  const estimated = parts.values().reduce((sum, tokens) => sum + tokens, 0);
  const scale = history.briefedModel === undefined ? 1 : history.tokens / estimated;
  return Array.from(parts, ([label, tokens]) => ({ label, tokens: Math.round(tokens * scale) }));
}
