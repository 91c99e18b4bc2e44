import type { SessionEvent } from '../../sdk/index.ts';
import { EXIT_CODES, stopSignal } from '../frontends/exit.ts';
import { diagnose, tell } from '../frontends/headless/output.ts';
import { viewText } from '../frontends/view-text.ts';
import { sessionFlags, sessionOptions, withSession, type SessionFlags } from './session-flags.ts';

/** The flags that decide which servers there are. */
export const serverFlags = {
  'mcp-config': sessionFlags['mcp-config'],
  'strict-mcp-config': sessionFlags['strict-mcp-config'],
  trust: sessionFlags.trust,
};

/** Runs `/mcp` for the command line. Its report goes to stdout even when a server is broken: the exit code says that. */
export async function runMcpAction(action: string, server: string | undefined, flags: SessionFlags): Promise<number> {
  const note = (event: SessionEvent): void => diagnose(event, false);
  return withSession(await sessionOptions(flags), async (session) => {
    // What is wrong with the settings is told now. What goes wrong with a server after this is in the report.
    session.subscribe(note)();
    for await (const event of session.prompt(`/mcp ${action} ${server ?? ''}`, stopSignal())) {
      if (event.type === 'notice' && event.level === 'info') note(event);
      if (event.type === 'output') console.log(event.views.map(viewText).join('\n\n'));
      if (event.type !== 'turn_end') continue;
      if (event.error !== undefined) tell(event.error);
      return EXIT_CODES[event.reason];
    }
    return EXIT_CODES.error;
  });
}
