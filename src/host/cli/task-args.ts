import * as Args from '@oclif/core/args';
import { findWorkspace } from '../config/workspace.ts';
import { TaskStore } from '../frontends/background/tasks.ts';

/** The argument of the commands that act on one background task. */
export const taskArgs = {
  task: Args.string({
    description: "A task's id, or the start of it. By default the only active task, or else the latest.",
    ignoreStdin: true,
  }),
};

export function openTaskStore(): TaskStore {
  return new TaskStore(findWorkspace(process.cwd(), process.env).stateDir);
}
