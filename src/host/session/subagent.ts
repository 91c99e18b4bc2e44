import { messageOf } from '../../lib/errors.ts';
import type { AgentTask, AgentType, Host } from '../../sdk/index.ts';
import { findAgentType } from '../agent/agent-types.ts';
import { runLoop } from '../agent/loop.ts';
import { LimitError } from '../agent/meter.ts';
import type { Conversation } from '../history/conversation.ts';
import { relay } from './relay.ts';
import { Runtime } from './runtime.ts';
import { isNamedIn, type Scope } from './scope.ts';

const MAX_DEPTH = 2;
const MAX_SUBAGENTS_A_PROMPT = 50;
/** These act for the whole session. */
const MAIN_AGENT_ONLY = ['ExitPlanMode', 'StructuredOutput'];

/** Runs the same loop on a conversation of its own. Its events, questions and cost go to the parent. */
export async function runSubagent(
  parent: Runtime,
  task: AgentTask,
  createHost: (runtime: Runtime) => Host,
): Promise<string> {
  const { services } = parent;
  const { state, store } = services;
  const type = findAgentType(state.agentTypes, task.type);
  if (type === undefined) {
    throw new Error(
      `There is no agent type "${task.type}". Use ${state.agentTypes.map(({ name }) => name).join(', ')}.`,
    );
  }
  if (parent.scope.depth >= MAX_DEPTH || ++parent.meter.subagents > MAX_SUBAGENTS_A_PROMPT) {
    throw new Error(
      `The limit is ${MAX_SUBAGENTS_A_PROMPT} subagents a prompt, ${MAX_DEPTH} deep. Do this part yourself.`,
    );
  }

  const main = state.conversation;
  const conversation = store.create(main);
  const runtime = new Runtime(services, subagentScope(parent.scope, type, task, conversation), createHost);
  const agent = runtime.agent({
    beforeStop: (lastText, continuing) =>
      runtime.fireHooks('SubagentStop', { lastText, continuing, agentType: type.name }, task.signal),
  });
  try {
    await agent.brief();
    conversation.record({ type: 'prompt', text: task.prompt, blocks: [] });
    return (await relay(runLoop(agent, task.signal), runtime.scope.emit)).text;
  } catch (error) {
    if (error instanceof LimitError) throw error;
    throw new Error(`The subagent ended without a report, and any changes that it made remain. ${messageOf(error)}`, {
      cause: error,
    });
  } finally {
    conversation.close();
  }
}

function subagentScope(parent: Scope, type: AgentType, task: AgentTask, conversation: Conversation): Scope {
  const depth = parent.depth + 1;
  const model = [task.model, type.model].find((name) => name !== undefined && name !== 'inherit') ?? parent.model();
  const withheld = [...MAIN_AGENT_ONLY, ...(type.disallowedTools ?? [])];
  return {
    conversation: () => conversation,
    model: () => model,
    isReadOnly: () => type.readOnly === true || parent.isReadOnly(),
    allows(tool) {
      if (!parent.allows(tool) || isNamedIn(withheld, tool)) return false;
      if (tool.access?.agent !== undefined && depth >= MAX_DEPTH) return false;
      if (type.readOnly && tool.access?.writes !== undefined) return false;
      return type.tools === undefined || isNamedIn(type.tools, tool);
    },
    limitsOn(tool) {
      const entries = type.tools?.filter((entry) => isNamedIn([entry], tool)) ?? [];
      // `Agent(a, b)` lists types, and is not a rule.
      const isLimited = entries.length > 0 && entries.every((entry) => entry.includes('(')) && !tool.access?.agent;
      return isLimited ? [...parent.limitsOn(tool), entries] : parent.limitsOn(tool);
    },
    emit: (event) => parent.emit({ parentCallId: task.callId, ...event }),
    depth,
    type,
  };
}
