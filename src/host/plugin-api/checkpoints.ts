import type { CheckpointsApi, Restoration } from '../../sdk/index.ts';
import type { ApiContext } from './context.ts';

/** Once the person has taken work back, the end of a job must not wake the model to do it again. */
export function checkpointsApi(agent: ApiContext): CheckpointsApi {
  const { api } = agent.services.checkpoints;
  const silencing = (plan: Restoration): Restoration => ({
    ...plan,
    apply(selection, options) {
      if (selection.length > 0) agent.inbox.silence();
      return plan.apply(selection, options);
    },
  });
  return {
    ...api,
    planUndo: (steps, paths) => api.planUndo(steps, paths).then((plan) => plan && silencing(plan)),
    planRewind: (promptIds, prompt) => api.planRewind(promptIds, prompt).then(silencing),
    planReview: (prompts) => api.planReview(prompts).then((plan) => plan && silencing(plan)),
  };
}
