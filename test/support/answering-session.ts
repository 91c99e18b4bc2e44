import { onTestFinished } from 'vitest';
import { viewText } from '../../src/host/frontends/view-text.ts';
import { createSession } from '../../src/host/session/create-session.ts';
import type { Question, SessionEvent } from '../../src/sdk/index.ts';
import type { Stage } from './stage.ts';

type Answer = string | string[] | undefined | (() => string);

/** A real session with a person who gives these answers in order. */
export async function openAnsweringSession(stage: Stage, ...answers: Answer[]) {
  const questions: Question[] = [];
  const session = await createSession({
    cwd: stage.cwd,
    env: stage.env,
    interactive: true,
    async ask(question) {
      questions.push(question);
      const answer = answers.shift();
      return answer === undefined ? undefined : [typeof answer === 'function' ? answer() : answer].flat();
    },
  });
  onTestFinished(() => session.close());

  /** Resolves to all that the turn showed. */
  async function send(text: string, signal?: AbortSignal) {
    const shown = (event: SessionEvent) => {
      if (event.type === 'output') return event.views.map(viewText);
      return event.type === 'turn_end' ? (event.error ?? []) : [];
    };
    return (await Array.fromAsync(session.prompt(text, signal))).flatMap(shown).join('\n');
  }
  return { session, questions, send };
}
