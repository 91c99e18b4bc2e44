import { createInterface } from 'node:readline/promises';
import { plainText } from '../../lib/text/plain-text.ts';
import type { Question, View } from '../../sdk/index.ts';
import { viewText } from '../frontends/view-text.ts';
import type { PermissionPrompter } from '../session/contract.ts';

/** Questions as plain lines on stderr. Without a terminal, nobody answers. */
export const terminalPrompter: Required<PermissionPrompter> = {
  async approve({ tool, summary, reason, views }, signal) {
    const answer = await readAnswer(
      [{ type: 'text', text: `${tool}: ${summary}` }, ...views],
      `${reason} Allow it? [y/N]`,
      signal,
    );
    return { decision: /^y(es)?$/i.test(answer ?? '') ? 'once' : 'deny' };
  },

  async ask(question, signal) {
    const { text, views = [], choices = [] } = question;
    const lines = choices.map(
      ({ label, description }, index) => `  ${index + 1}. ${label}${description ? ` (${description})` : ''}`,
    );
    const answer = await readAnswer(views, [text, ...lines, '>'].join('\n'), signal);
    return answer ? interpret(answer, question) : undefined;
  },
};

/** A choice is named by its number, its label, or a start that only its label has. */
function interpret(answer: string, { choices = [], multiple, allowText }: Question): string[] | undefined {
  const words = multiple ? answer.split(/\s*,\s*/) : [answer];
  const values = words.flatMap((word) => {
    const named = choices.filter(({ label }) => label.toLowerCase().startsWith(word.toLowerCase()));
    return (choices[Number(word) - 1] ?? (named.length === 1 ? named[0] : undefined))?.value ?? [];
  });
  if (values.length === words.length) return values;
  return allowText || choices.length === 0 ? [answer] : undefined;
}

async function readAnswer(views: View[], question: string, signal: AbortSignal): Promise<string | undefined> {
  for (const view of views) console.error(plainText(viewText(view)));
  if (!process.stdin.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return (await terminal.question(`${plainText(question)} `, { signal })).trim();
  } catch {
    return undefined;
  } finally {
    terminal.close();
  }
}
