import type { Message, ModelApi, Reply, SideRequest } from '../../sdk/index.ts';
import { sideRequest } from '../agent/side-request.ts';
import { missingCredentials, providerInfos } from '../model/auth/status.ts';
import { nameProblem } from '../routes/named-provider.ts';
import type { ApiContext } from './context.ts';

/** How often a side request goes on after a server tool has paused it. */
const MAX_PAUSES = 4;

export function modelApi(agent: ApiContext): ModelApi {
  const { workspace, config, overrides, activeConversation, secrets } = agent.services;

  async function complete({ prompt, system, model, serverTools, signal }: SideRequest): Promise<Reply> {
    const base = {
      model: model ?? agent.model,
      system: system === undefined ? [] : [secrets.mask(system)],
      tools: [],
      serverTools,
    };
    const asked: Message = { role: 'user', content: [{ type: 'text', text: secrets.mask(prompt) }] };
    let content: Reply['content'] = [];
    for (let pauses = 0; ; pauses++) {
      const messages: Message[] = pauses === 0 ? [asked] : [asked, { role: 'assistant', content }];
      const reply = await sideRequest(agent, { ...base, messages }, activeConversation.current, signal);
      content = [...content, ...reply.content];
      if (reply.stopReason !== 'pause_turn' || pauses === MAX_PAUSES) return { ...reply, content };
    }
  }

  return {
    current: () => agent.client.describe(agent.model),
    lookUp: () => agent.prepareModel().then(() => agent.client.describe(agent.model)),
    describe: (model) => agent.client.describe(model),
    known: () => agent.client.known(),
    available: () => agent.client.available(),
    use(model) {
      const problem = nameProblem(agent.client.describe(model), workspace.env, config.get());
      if (problem !== undefined) throw new Error(problem);
      overrides.setModel(model);
      agent.reportStatus();
      void agent.prepareModel();
    },
    missingCredentials: () => missingCredentials(agent.model, workspace, config.get()),
    providers: () => providerInfos(workspace, config.get()),
    storeKey: (provider, key) => agent.client.storeKey(provider, key),
    setEffort(effort) {
      overrides.setEffort(effort);
      agent.reportStatus();
    },
    complete,
  };
}
