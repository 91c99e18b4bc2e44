import type { Session } from '../../session/contract.ts';
import type { TurnEvents } from './index.ts';
import { readJsonPrompts } from './json-input.ts';

/** A turn for each prompt on stdin, and between them one for each wake. */
export async function* streamedTurns(session: Session, signal: AbortSignal): AsyncGenerator<TurnEvents, void> {
  const prompts = readJsonPrompts(signal);
  let onWakeDue: (() => void) | undefined;
  session.subscribe((event) => event.type === 'wake_due' && onWakeDue?.());

  for (let next = prompts.next(); ;) {
    const wakeDue = new Promise<'wake'>((resolve) => {
      onWakeDue = () => resolve('wake');
      if (session.isWakeDue()) onWakeDue();
    });
    // A prompt that is already there goes first, and brings the news along.
    const first = await Promise.race([next, wakeDue]);
    if (first === 'wake') {
      if (session.isWakeDue()) yield session.wake(signal);
    } else if (first.done) break;
    else {
      yield session.prompt(first.value, signal);
      next = prompts.next();
    }
  }
  while (await session.waitForWake('awaited', signal)) yield session.wake(signal);
}
