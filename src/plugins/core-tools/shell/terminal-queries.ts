import type { RunningCommand } from '../../../sdk/index.ts';
import type { JobOutput } from './job-output.ts';

/** The cursor's position, and the kind of terminal. */
const ANSWERS: [query: string, answer: string][] = [
  ['\x1b[6n', '\x1b[1;1R'],
  ['\x1b[c', '\x1b[?1;2c'],
];

/** Line editors put these questions to their terminal, and stall or fail without an answer. */
export function answerTerminalQueries(command: RunningCommand, output: JobOutput): void {
  function answer(text: string): void {
    for (const [query, reply] of ANSWERS) if (text.includes(query)) command.write(reply);
  }
  answer(output.recent);
  output.listeners.add(answer);
}
