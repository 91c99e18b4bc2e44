import * as z from 'zod';
import { defineCommand } from '../../../sdk/index.ts';

const PROMPT = `Write the memory file that a coding agent reads at the start of every session in this repository.

Look first: the README, the manifests and their scripts, the CI config, a few typical source and test files, and any \
rules written for other agents (.cursor/rules, .github/copilot-instructions.md). If CLAUDE.md or AGENTS.md exists, \
improve that file and keep what is still true. Otherwise create AGENTS.md in the project's root.

Include only what a capable newcomer would get wrong or take long to find:
- the exact commands to build, lint, run all tests and run one test;
- how the main parts fit together, where no single file shows it;
- conventions that differ from the language's usual ones, and traps such as generated files or required services.

Take every command from the repository, and invent nothing. Leave out general advice, lists of files and secrets. Stay \
under 100 lines, since every request pays for them. End by saying what you could not confirm.`;

export default defineCommand({
  name: 'init',
  description: 'Have the model study the project and write its memory file',
  requiredPermission: 'workspace-write',
  overridable: true,
  argsSchema: z.object({ focus: z.string().optional() }),
  run: ({ focus }) => ({ prompt: focus === undefined ? PROMPT : `${PROMPT}\n\nAlso: ${focus}` }),
});
