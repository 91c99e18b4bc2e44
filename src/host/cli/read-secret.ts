import { createInterface } from 'node:readline';
import { EXIT_CODES } from '../frontends/exit.ts';

/** The first line of stdin that is not blank, without showing it. Undefined when stdin ends or the signal aborts. */
export async function readSecret(question: string, signal: AbortSignal): Promise<string | undefined> {
  const { stdin, stderr } = process;
  // With no output, a terminal's keys are read but not echoed.
  const lines = createInterface({ input: stdin, terminal: stdin.isTTY, historySize: 0, signal });
  lines.on('SIGINT', () => {
    stderr.write('\n');
    process.exit(EXIT_CODES.interrupted);
  });
  if (stdin.isTTY) stderr.write(question);
  try {
    for await (const line of lines) if (line.trim() !== '') return line;
    return undefined;
  } finally {
    lines.close();
    if (stdin.isTTY) stderr.write('\n');
    // An open pipe would keep claw running.
    else stdin.destroy();
  }
}
