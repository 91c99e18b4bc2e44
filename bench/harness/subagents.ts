import assert from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from './agents.ts';
import { LAST_REPLY, type Step } from './model.ts';
import { times } from './numbers.ts';
import { treeFile } from './projects.ts';
import type { Stage } from './stage.ts';

export function isolatedAgents(count: number): Call[] {
  return times(count, (id) => ({
    tool: 'Agent',
    input: { description: 'edit', prompt: `Edit file ${id}.`, isolation: 'worktree' },
  }));
}

/** The replies of a model whose subagents each edit a file of `writeTree` and run a command. They come in any order. */
export function subagentReplies(stage: Stage, thinkMs: number): Step {
  return async ({ body, results }) => {
    const id = /Edit file (\d+)\./.exec(JSON.stringify(body?.messages[0]))?.[1];
    if (id === undefined) return LAST_REPLY;
    await sleep(thinkMs / 2);
    if (results.length > 0) return 'Edited.';
    return [stage.call.edit(treeFile(Number(id)), `value_${id}_0 `, 'edited '), stage.call.bash('git status --short')];
  };
}

export function expectMerged(stage: Stage, count: number): void {
  const merged = stage.sh('git diff --name-only').split('\n').length - 1;
  assert(merged === count, `${merged} of ${count} edits were merged.`);
}
