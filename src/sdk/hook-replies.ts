import type { HookReply } from './hooks.ts';

export function joinTexts(...texts: (string | undefined)[]): string | undefined {
  const present = texts.filter((text) => text !== undefined);
  return present.length === 0 ? undefined : present.join('\n\n');
}

/** Joins two hooks' replies so that the stricter one wins. */
export function mergeReplies(earlier: HookReply, later: HookReply): HookReply {
  return {
    block: joinTexts(earlier.block, later.block),
    context: joinTexts(earlier.context, later.context),
    halt: earlier.halt ?? later.halt,
    input: later.input ?? earlier.input,
    permission: earlier.permission === 'ask' ? 'ask' : (later.permission ?? earlier.permission),
  };
}
