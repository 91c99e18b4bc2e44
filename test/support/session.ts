import { onTestFinished } from 'vitest';
import type { Prompt, Session, SessionOptions } from '../../src/host/session/contract.ts';
import { createSession } from '../../src/host/session/create-session.ts';
import type { SessionEvent, TurnEnd } from '../../src/sdk/index.ts';
import type { Stage } from './stage.ts';

/** A real session in this process, closed when the test ends. */
export async function openSession(stage: Stage, options: SessionOptions = {}) {
  const session = await createSession({ cwd: stage.cwd, env: stage.env, ...options });
  onTestFinished(() => session.close());
  return session;
}

export async function runTurn(
  session: Session,
  prompt: string | Prompt,
  signal?: AbortSignal,
  onEvent?: (event: SessionEvent) => void,
) {
  const events: SessionEvent[] = [];
  for await (const event of session.prompt(prompt, signal)) {
    events.push(event);
    onEvent?.(event);
  }
  return { events, end: events.at(-1) as TurnEnd };
}

/** A tool with no input schema to speak of, for tests of what happens around tools. */
export function probeTool(name: string, run, declaration = {}) {
  return {
    name,
    description: name,
    inputSchema: { type: 'object' },
    requiredPermission: 'read-only' as const,
    run,
    ...declaration,
  };
}
