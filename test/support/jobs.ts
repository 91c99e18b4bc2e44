import type { Stage } from './stage.ts';

export const bash = (command: string, more = {}) => [{ tool: 'bash', input: { command, ...more } }];
export const job = (command: string) => bash(command, { run_in_background: true });

/** Runs a command once the test has made a file. */
export const gated = (command: string, file = 'go') => `until [ -e ${file} ]; do sleep 0.02; done; ${command}`;

/** claw's notes in the latest request. */
export function notesSent(stage: Stage): string[] {
  const blocks = stage.model.requests.at(-1).body.messages.flatMap(({ content }) => content);
  return blocks.flatMap((block) => (String(block.text).startsWith('<claw-note>') ? [block.text] : []));
}
