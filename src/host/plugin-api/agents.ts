import * as z from 'zod';
import { randomId } from '../../lib/random-id.ts';
import type { AgentsApi, AgentTask } from '../../sdk/index.ts';
import type * as Wire from '../plugin-host/isolated/wire.ts';
import type { Caller } from './context.ts';
import type { Rows } from './row.ts';

export const agentRows: Rows<AgentsApi> = {
  types: {
    handler:
      ({ services }) =>
      () =>
        services.agentTypes.list(),
    open: { needs: 'agents', kind: 'sync', summary: 'The types of subagent.' },
  },
  define: {
    handler:
      ({ services }) =>
      (type) =>
        services.agentTypes.define(type),
  },
  run: {
    handler: (caller) => (task) => caller.actor().runSubagent(completed(task, caller), caller.payer),
    open: {
      needs: 'agents',
      kind: 'async',
      summary: "Runs a subagent with at most the calling code's `requiredPermission`, and returns its last message.",
      args: (wire) => [taskSchema(wire).describe('task')],
    },
  },
  delegate: {
    handler: (caller) => (task) => caller.actor().delegate({ ...task, ...completed(task, caller) }, caller.payer),
    open: {
      needs: 'agents',
      kind: 'async',
      summary:
        'Runs a subagent as the `Agent` tool does, and returns `{ text, isStillRunning }` for the model. A background subagent keeps running after the call.',
      args: (wire) => {
        const flag = z.boolean().optional();
        const more = { title: wire.line.optional(), isolated: flag, background: flag, followUp: z.number().optional() };
        return [taskSchema(wire).extend(more).describe('task')];
      },
    },
  },
};

const taskSchema = ({ line }: typeof Wire) =>
  z.object({ prompt: z.string().min(1), type: line.optional(), model: line.optional() });

function completed(task: Parameters<AgentsApi['run']>[0], caller: Caller): AgentTask {
  const {
    prompt,
    model,
    type = 'general',
    callId = caller.grant?.callId ?? randomId(),
    signal = caller.signal(),
  } = task;
  return { prompt, model, type, callId, signal };
}
