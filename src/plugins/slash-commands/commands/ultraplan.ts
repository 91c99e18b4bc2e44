import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';

const METHOD = `Change nothing. First learn how the code does this kind of thing today: read the parts that would change, \
their callers and their tests. Where there are separate areas to study, send explore agents to them side by side. Weigh at \
least two approaches against what you found.

Then reply with a plan that someone else could carry out:
1. The goal, and how to tell that it is met.
2. The approach, and why the others lost.
3. The steps in order. Each names its files and functions, leaves the project working, and has a check to run.
4. The risks, any migration, and the way back.
5. The questions that only I can answer, each with the answer that you assumed.`;

export default defineCommand({
  name: 'ultraplan',
  description: 'Research a task in depth and write a plan, changing nothing',
  requiredPermission: 'read-only',
  overridable: true,
  argsSchema: z.object({ task: z.string().optional() }),
  run: ({ task = 'the task that we have been discussing. If there is none, ask me for it.' }) => ({
    prompt: `Make a thorough plan for: ${task}\n\n${METHOD}`,
    readOnly: true,
  }),
});
