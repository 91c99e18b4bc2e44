import * as z from 'zod';
import { EFFORTS, type Message, type ModelApi, type ModelInfo, type Reply, type SideRequest } from '../../sdk/index.ts';
import { sideRequest } from '../agent/side-request.ts';
import { missingCredentials, providerInfos } from '../model/auth/status.ts';
import { nameProblem } from '../routes/named-provider.ts';
import type { Caller } from './context.ts';
import type { Rows } from './row.ts';

/** How often a side request goes on after a server tool has paused it. */
const MAX_PAUSES = 4;

export const modelRows: Rows<ModelApi> = {
  complete: {
    handler: (caller) => (request) => complete(caller, request),
    open: {
      needs: 'model',
      kind: 'async',
      summary:
        'Sends one request outside the conversation, with secrets masked. `textOf(reply.content)` is the answer.',
      args: ({ line }) => [
        z
          .object({ prompt: z.string().min(1), system: z.string().optional(), model: line.optional() })
          .describe('request'),
      ],
      maxPerMinute: 300,
    },
  },
  current: {
    handler:
      ({ agent }) =>
      () =>
        agent.client.describe(agent.model),
    open: { kind: 'sync', summary: "The model's name, window, price and abilities.", remote: withoutAddress },
  },
  lookUp: {
    handler:
      ({ agent }) =>
      () =>
        agent.prepareModel().then(() => agent.client.describe(agent.model)),
    open: { kind: 'async', summary: 'As `model.current()`, after asking the server.', remote: withoutAddress },
  },
  describe: {
    handler:
      ({ agent }) =>
      (model) =>
        agent.client.describe(model),
    open: {
      needs: 'model',
      kind: 'sync',
      summary: 'The model that a name or alias stands for.',
      args: ({ line }) => [line.describe('model')],
      remote: withoutAddress,
    },
  },
  known: {
    handler:
      ({ agent }) =>
      () =>
        agent.client.known(),
    open: {
      needs: 'model',
      kind: 'sync',
      summary: 'The Claude models.',
      remote: (models) => models.map(withoutAddress),
    },
  },
  available: {
    handler:
      ({ agent }) =>
      (scope) =>
        agent.client.available(scope),
    open: {
      needs: 'model',
      kind: 'async',
      summary: 'The models that can be used now.',
      remote: (models) => models.map(withoutAddress),
      maxPerMinute: 10,
    },
  },
  use: {
    handler:
      ({ agent, services: { workspace, config, overrides } }) =>
      (model) => {
        const problem = nameProblem(agent.client.describe(model), workspace.env, config.get());
        if (problem !== undefined) throw new Error(problem);
        overrides.setModel(model);
        agent.reportStatus();
        void agent.prepareModel();
      },
    open: {
      needs: 'session',
      kind: 'sync',
      summary: 'Changes the model for this session.',
      args: ({ line }) => [line.describe('model')],
      maxPerMinute: 60,
    },
  },
  setEffort: {
    handler:
      ({ agent, services }) =>
      (effort) => {
        services.overrides.setEffort(effort);
        agent.reportStatus();
      },
    open: {
      needs: 'session',
      kind: 'sync',
      summary: 'Changes the effort. With no argument, it restores the default.',
      args: () => [z.enum(EFFORTS).optional().describe('effort')],
      maxPerMinute: 60,
    },
  },
  missingCredentials: {
    handler:
      ({ agent, services }) =>
      () =>
        missingCredentials(agent.model, services.workspace, services.config.get()),
    open: { kind: 'sync', summary: 'What the user must do before the model can be asked, if anything.' },
  },
  providers: {
    handler:
      ({ services }) =>
      () =>
        providerInfos(services.workspace, services.config.get()),
  },
  storeKey: {
    handler:
      ({ agent }) =>
      (provider, key) =>
        agent.client.storeKey(provider, key),
  },
};

async function complete(caller: Caller, request: SideRequest): Promise<Reply> {
  const { agent, services, grant, payer } = caller;
  const { prompt, system, model, serverTools, signal = caller.signal() } = request;
  const { secrets, activeConversation } = services;
  const base = {
    // A plugin that names `haiku` must work for someone whose key is another provider's.
    model: model === undefined ? agent.model : grant ? agent.client.delegate(model, agent.model) : model,
    system: system === undefined ? [] : [secrets.mask(system)],
    tools: [],
    serverTools,
  };
  const asked: Message = { role: 'user', content: [{ type: 'text', text: secrets.mask(prompt) }] };
  const charge = (spent: Pick<Reply, 'usage' | 'costUsd'>): void => {
    activeConversation.current.charge(spent, payer);
    agent.main.reportStatus();
  };
  let content: Reply['content'] = [];
  for (let pauses = 0; ; pauses++) {
    const messages: Message[] = pauses === 0 ? [asked] : [asked, { role: 'assistant', content }];
    const reply = await sideRequest(agent, { ...base, messages }, { charge }, signal);
    content = [...content, ...reply.content];
    if (reply.stopReason !== 'pause_turn' || pauses === MAX_PAUSES) return { ...reply, content };
  }
}

/** An address may hold a password. */
function withoutAddress(model: ModelInfo): ModelInfo {
  return { ...model, baseUrl: undefined };
}
