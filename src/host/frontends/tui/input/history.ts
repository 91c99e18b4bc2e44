import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { attempt } from '../../../../lib/errors.ts';

const entry = z.object({ version: z.literal(1), text: z.string() });
const KEPT_PROMPTS = 1000;
/** A longer prompt is a pasted file, which the conversation's log keeps. */
const MAX_PROMPT_CHARS = 20_000;

/** The prompts typed in one project, across sessions. A file that cannot be read or written costs only the recall. */
export class PromptHistory {
  readonly #file: string;
  /** Oldest first, each once. */
  readonly #prompts = new Set<string>();

  constructor(projectStateDir: string) {
    this.#file = path.join(projectStateDir, 'prompt-history');
    const lines = attempt(() => fs.readFileSync(this.#file, 'utf8').split('\n')) ?? [];
    const kept = lines.slice(-KEPT_PROMPTS - 1);
    for (const line of kept) {
      const text = line && attempt(() => entry.parse(JSON.parse(line.trim())).text);
      if (text) this.#remember(text);
    }
    if (lines.length > KEPT_PROMPTS * 2) attempt(() => fs.writeFileSync(this.#file, kept.join('\n')));
  }

  /** Oldest first. */
  list(): string[] {
    return [...this.#prompts];
  }

  add(text: string): void {
    // What follows /login is now and then a key, typed in place of a provider.
    if (text.length > MAX_PROMPT_CHARS || /^\/login\s/i.test(text)) return;
    this.#remember(text);
    attempt(() => {
      fs.mkdirSync(path.dirname(this.#file), { recursive: true, mode: 0o700 });
      // The newline comes first, so that a line that a crash cut short does not spoil this one.
      fs.appendFileSync(this.#file, `\n${JSON.stringify({ version: 1, text })}`, { mode: 0o600 });
    });
  }

  #remember(text: string): void {
    this.#prompts.delete(text);
    this.#prompts.add(text);
  }
}
