import type { ToolContext, ToolOutput, View } from '../../../sdk/index.ts';
import type { Change } from './change.ts';

type ChangePlanner<Input> = (input: Input, context: ToolContext) => Promise<Change>;

interface ChangingTool<Input> {
  preview(input: Input, context: ToolContext): Promise<View[]>;
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

/** A tool's `preview` and `run` from one planner, so that an approval shows just what will be written. */
export function changing<Input>(load: () => Promise<ChangePlanner<Input>>): ChangingTool<Input> {
  const plan: ChangePlanner<Input> = async (input, context) => (await load())(input, context);
  return {
    preview: async (input, context) => (await plan(input, context)).diffs('approval'),
    run: async (input, context) => (await plan(input, context)).apply(),
  };
}
