import { messageOf } from '../../lib/errors.ts';
import { itemInputs, pathFields } from '../../lib/schema/field-paths.ts';
import { joinTexts } from '../../lib/text/strings.ts';
import { mergeReplies, type HookedCall, type HookEvent, type HookInputs, type HookReply } from '../../sdk/index.ts';
import { toolsActedAs } from '../permissions/acts-as.ts';
import type { CallContext, PluginHost } from '../plugin-host/contract.ts';
import type { FireHooks } from './contract.ts';

/** Runs an event's hooks in order, and merges their replies so that the stricter one wins. */
export function createHookRunner(
  pluginHost: Pick<PluginHost, 'hooks'>,
  contextFor: (plugin: string, signal: AbortSignal) => CallContext,
  warn: (text: string) => void,
): FireHooks {
  async function fire(event: HookEvent, input: HookInputs[HookEvent], signal: AbortSignal): Promise<HookReply> {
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
  }

  return (event, input: HookInputs[HookEvent], signal) =>
    'access' in input
      ? fireForEachItem(input, (call) => fire(event, asToolActedAs(call), signal))
      : fire(event, input, signal);
}

/** A hook that was written for another tool must take the call for that tool's. The other names still match. */
function asToolActedAs(call: HookedCall): HookedCall {
  const [first, ...others] = toolsActedAs(call.access, call.input);
  if (first === undefined) return call;
  const otherNames = others.flatMap(({ name, aliases }) => [name, ...aliases]);
  return { ...call, tool: first.name, aliases: [...first.aliases, ...otherNames, call.tool, ...call.aliases] };
}

/** Hooks are written for calls with one path. So each item of a list, such as one of several edits, is a call to them. */
async function fireForEachItem(call: HookedCall, fire: (call: HookedCall) => Promise<HookReply>): Promise<HookReply> {
  const items = itemInputs(call.input, pathFields(call.access));
  if (items === undefined) return fire(call);
  const replies: HookReply[] = [];
  // They are the whole call's, and large.
  const later = { ...call, previousTexts: undefined };
  for (const input of items.inputs) replies.push(await fire({ ...(replies.length === 0 ? call : later), input }));

  const distinct = (field: 'block' | 'context'): string | undefined =>
    joinTexts(...new Set(replies.map((reply) => reply[field])));
  const { halt, permission, input, output } = replies.reduce(mergeReplies);
  return {
    halt,
    output,
    block: distinct('block'),
    context: distinct('context'),
    // To allow one item is not to allow the others.
    permission: permission === 'allow' && replies.some((reply) => !reply.permission) ? undefined : permission,
    input: input && { [items.list]: items.inputs.map((item, index) => replies[index]?.input ?? item) },
  };
}
