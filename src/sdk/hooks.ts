import type { JsonObject } from '../lib/json.ts';
import { joinTexts } from '../lib/text/strings.ts';
import type { Context } from './context.ts';
import type { ToolAccess } from './tool.ts';

export interface HookedCall {
  callId: string;
  tool: string;
  aliases: string[];
  access: ToolAccess;
  input: JsonObject;
}

export interface HookInputs {
  PreToolUse: HookedCall;
  PostToolUse: HookedCall & { output: string; isError: boolean };
  UserPromptSubmit: { prompt: string };
  SessionStart: { source: 'startup' | 'resume' | 'clear' | 'compact' };
  SessionEnd: { reason: string };
  /** `continuing` is true when a hook has already kept this turn going. */
  Stop: { continuing: boolean; lastText: string };
  SubagentStop: { continuing: boolean; lastText: string; agentType: string };
  PreCompact: { trigger: 'manual' | 'auto'; focus: string };
  Notification: { kind: 'permission_prompt' | 'idle_prompt'; message: string };
}

export type HookEvent = keyof HookInputs;

export interface HookReply {
  /** The reason to refuse a call or a prompt, to fault a result, or to go on instead of stopping. */
  block?: string;
  /** PreToolUse: answers the approval question, or forces it. It lifts neither a deny rule nor read-only mode. */
  permission?: 'allow' | 'ask';
  /** PreToolUse: replaces the input, which is validated and checked again. */
  input?: JsonObject;
  /** Added to what the model sees. */
  context?: string;
  /** The reason to end the whole turn. */
  halt?: string;
}

/** A PreToolUse hook that throws blocks the call. */
export type Hooks = {
  [Event in HookEvent]?: (input: HookInputs[Event], context: Context) => HookReply | void | Promise<HookReply | void>;
};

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

/** Tests a name against a matcher: nothing or `*` for all, a list such as `Edit|Write`, or a regular expression. */
export function compileMatcher(matcher = ''): (name: string) => boolean {
  const text = matcher.trim();
  if (text === '' || text === '*') return () => true;
  const isList = /^[\w\s|,-]+$/.test(text);
  const pattern = new RegExp(isList ? `^(${text.split(/\s*[|,]\s*/).join('|')})$` : text, 'i');
  return (name) => pattern.test(name);
}
