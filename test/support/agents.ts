import fs from 'node:fs';
import { lastSent } from './chat.ts';
import { openStage, type Stage } from './stage.ts';

export const agent = (prompt: string, more = {}) => ({
  tool: 'Agent',
  input: { description: prompt, prompt, ...more },
});
export const write = (path: string, content = 'x') => ({ tool: 'write_file', input: { path, content } });
export const bash = (command: string) => ({ tool: 'bash', input: { command } });
export const edit = (path: string, old_string: string, new_string: string) => ({
  tool: 'edit_file',
  input: { path, old_string, new_string },
});

/** The first word of a conversation's first prompt. */
const taskOf = ({ body }) => body.messages[0].content.at(-1).text.split(/\s/)[0];

/** Each conversation is known by its task, and plays its own replies. */
export const byTask = (scripts) => (request) => {
  const step = scripts[taskOf(request)].shift() ?? `${taskOf(request)} is done`;
  return typeof step === 'function' ? step(request) : step;
};

/** A reply that comes only once that many agents wait for it. */
export function meeting(count: number) {
  const { promise, resolve } = Promise.withResolvers<string>();
  let arrived = 0;
  return () => (++arrived === count && resolve('met'), promise);
}

/** A stage whose project has these files in its first commit. */
export async function openRepository(files: Record<string, string>, otherwise) {
  const stage = await openStage({ otherwise });
  for (const [name, text] of Object.entries(files)) stage.write(name, text);
  stage.git('add', '-A');
  stage.git('commit', '-q', '--allow-empty', '-m', 'first');
  return stage;
}

/** What isolated agents have left on disk. */
export function leftOver(stage: Stage) {
  return fs.globSync(`${stage.home}/.claw/projects/*/checkouts/*`);
}

/** A stage on which each conversation plays the script of its task. The main agent's task is `Go`. */
export async function openScripted(scripts) {
  const stage = await openStage({ otherwise: byTask(scripts) });
  /** What was new in the main agent's latest request, as JSON. */
  const lastHeard = () =>
    lastSent(
      stage,
      stage.model.requests.findLast((request) => taskOf(request) === 'Go'),
    );
  return { ...stage, lastHeard };
}
