import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';

const METHOD = `Change nothing. Read the code with its callers and tests, and follow real inputs through it: empty, huge \
and malformed values, failures half way, concurrent use, resources that are never released, and outside text that \
reaches a shell, a query or a path.

Before you report a bug, try to prove yourself wrong: look for the guard or the caller that rules it out. Leave out style, \
and anything for which you cannot name a trigger.

List the bugs from worst to least. For each give file:line, the input or sequence that triggers it, what goes wrong, the \
smallest fix, and whether you confirmed it or only reasoned it. If you find none, say so, and say what you covered.`;

const DEFAULT_SCOPE = 'the uncommitted changes or, if there are none, the code where a mistake would cost most';

export default defineCommand({
  name: 'bughunter',
  description: 'Hunt for real bugs, changing nothing',
  requiredPermission: 'read-only',
  overridable: true,
  argsSchema: z.object({ scope: z.string().optional() }),
  run: ({ scope = DEFAULT_SCOPE }) => ({ prompt: `Hunt for bugs in: ${scope}\n\n${METHOD}`, readOnly: true }),
});
