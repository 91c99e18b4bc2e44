import { shortPath } from '../../lib/files/paths.ts';
import { FOLDER_RULE } from '../permissions/boundary.ts';
import { specifierOf } from '../permissions/path-rules.ts';
import type { ProcessesOptions } from '../sandbox/options.ts';
import type { Services } from './services.ts';

/** Puts the sandbox's questions about files to the person. */
export function sandboxQuestions(services: () => Services): Pick<ProcessesOptions, 'allowFolder' | 'ask' | 'canAsk'> {
  const signal = (): AbortSignal => services().state.turn?.signal ?? new AbortController().signal;
  return {
    ask: (question) => services().person.ask(question, signal()),
    canAsk() {
      const { person, config, choices } = services();
      const { dontAsk, permissionMode } = config.get();
      return person.isPresent && !(dontAsk && choices.mode === permissionMode);
    },
    async allowFolder(folder) {
      const { person, workspace, writes } = services();
      const summary = shortPath(folder, workspace);
      const reason = `A command failed because the sandbox cannot write in ${summary}. A yes lasts until claw ends.`;
      const rules = [`${FOLDER_RULE}(${specifierOf(folder, workspace)})`];
      const request = { tool: FOLDER_RULE, input: { path: folder }, summary, reason, views: [], rules };
      const isAllowed = (await person.approve(request, signal())).decision !== 'deny';
      if (isAllowed) await writes.addFolder(folder);
      return isAllowed;
    },
  };
}
