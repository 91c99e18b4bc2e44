import { resolvePath } from '../../lib/files/paths.ts';
import type { CheckpointsApi, Restoration } from '../../sdk/index.ts';
import type { Caller } from './context.ts';
import type { Rows } from './row.ts';

export const checkpointRows: Rows<CheckpointsApi> = {
  capture: { handler: ({ services }) => services.checkpoints.api.capture },
  countChangedFiles: { handler: ({ services }) => services.checkpoints.api.countChangedFiles },
  planUndo: {
    handler: (caller) => (steps, paths) =>
      caller.services.checkpoints.api.planUndo(steps, paths).then((plan) => plan && silencing(plan, caller)),
  },
  planRewind: {
    handler: (caller) => (promptIds, prompt) =>
      caller.services.checkpoints.api.planRewind(promptIds, prompt).then((plan) => silencing(plan, caller, prompt.at)),
  },
  planReview: {
    handler: (caller) => (prompts) =>
      caller.services.checkpoints.api.planReview(prompts).then((plan) => plan && silencing(plan, caller)),
  },
};

/**
 * Once the person has taken work back, the end of a job must not wake the model to do it again, and the files that they
 * chose are no news to them. The subagents of a rewound prompt stop.
 */
function silencing(plan: Restoration, { agent, services }: Caller, since = Infinity): Restoration {
  return {
    ...plan,
    async apply(selection, options) {
      if (selection.length > 0) agent.inbox.silence();
      await services.subagents.stopSince(since);
      const { root, home } = services.workspace;
      const files = selection.map(({ change }) => resolvePath(change.path, { cwd: root, home }));
      return services.watchedFiles.ignoring(files, () => plan.apply(selection, options));
    },
  };
}
