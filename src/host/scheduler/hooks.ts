import { messageOf } from '../../lib/errors.ts';
import { mergeReplies, type HookEvent, type HookInputs, type HookReply } from '../../sdk/index.ts';
import type { CallContext, PluginHost } from '../plugin-host/contract.ts';
import type { FireHooks } from './contract.ts';

/** Runs an event's hooks in order, and merges their replies so that the stricter one wins. */
export function createHookRunner(
  pluginHost: Pick<PluginHost, 'hooks'>,
  contextFor: (plugin: string, signal: AbortSignal) => CallContext,
  warn: (text: string) => void,
): FireHooks {
  return async <Event extends HookEvent>(event: Event, input: HookInputs[Event], signal: AbortSignal) => {
    let merged: HookReply = {};
    for (const hook of pluginHost.hooks(event)) {
      try {
        const current = merged.input === undefined ? input : { ...input, input: merged.input };
        merged = mergeReplies(merged, (await hook.run(current, contextFor(hook.plugin, signal))) ?? {});
      } catch (error) {
        const failure = `The ${event} hook of ${hook.plugin} failed: ${messageOf(error)}`;
        // A guard that gave no answer has not said yes.
        if (event === 'PreToolUse') merged.block = failure;
        else if (!signal.aborted) warn(failure);
      }
      if (event === 'PreToolUse' && merged.block !== undefined) break;
    }
    return merged;
  };
}
