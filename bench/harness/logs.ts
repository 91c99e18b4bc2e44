// Makes long and many conversations, by writing claw's logs directly.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { toLine } from '../../src/host/history/log-line.ts';
import { parseObject } from '../../src/lib/json.ts';
import { NO_SPENDING } from '../../src/sdk/messages.ts';
import { times } from './numbers.ts';
import type { Stage } from './stage.ts';

const SENTENCE = 'The parser keeps each token’s größe, and the tests pass. ';
const prose = (chars: number): string => SENTENCE.repeat(Math.ceil(chars / SENTENCE.length));

/** The log of the stage's only conversation. */
export function logOf(stage: Stage): string {
  const [file] = fs.globSync(path.join(stage.home, '.claw/projects/*/sessions/*.jsonl'));
  if (file === undefined) throw new Error('claw has written no log.');
  return file;
}

function chained(entries: object[]): string {
  const link = (index: number): object => ({ id: `${index}`, parentId: index === 0 ? null : `${index - 1}` });
  return entries.map((entry, index) => toLine({ ...entry, sum: undefined, ...link(index) })).join('');
}

/** Makes a conversation of one turn longer, by repeating that turn. */
export function repeatTurn(file: string, count: number): void {
  const [header, ...lines] = fs.readFileSync(file, 'utf8').trim().split('\n');
  const start = lines.findIndex((line) => line.includes('"type":"prompt"'));
  const turns = times(count, (turn) => lines.slice(start).map((line) => line.replaceAll('toolu_', `toolu_${turn}`)));
  const entries = [...lines.slice(0, start), ...turns.flat()].map((line) => ({ ...parseObject(line) }));
  fs.writeFileSync(file, `${header}\n${chained(entries)}`);
}

export interface LogShape {
  turns: number;
  replyChars: number;
  resultChars: number;
  /** The end of the last reply. */
  ending?: string;
}

/** Each turn has a prompt, a call, its result and a reply. */
export function writeLog(folder: string, { turns, replyChars, resultChars, ending = '' }: LogShape): void {
  const id = randomUUID();
  const reply = (block: object): object => ({
    type: 'reply',
    reply: { id, model: 'm', content: [block], stopReason: 'end_turn', ...NO_SPENDING },
  });
  const result = { content: [{ type: 'text', text: prose(resultChars) }], isError: false, views: [], durationMs: 1 };
  const entries = times(turns, (turn) => [
    { type: 'prompt', text: `Step ${turn}. ${prose(100)}`, blocks: [] },
    reply({ type: 'tool_use', id: `c${turn}`, name: 'bash', input: { command: 'npm test' } }),
    { type: 'result', callId: `c${turn}`, summary: '', result },
    reply({ type: 'text', text: prose(replyChars) + (turn === turns - 1 ? ending : '') }),
  ]);
  const header = { type: 'session', version: 1, id, cwd: '/', title: `${id.slice(0, 4)} ${prose(50)}`, createdAt: 0 };
  const dated = entries.flat().map((entry, at) => ({ at, ...entry }));
  fs.writeFileSync(path.join(folder, `${id}.jsonl`), toLine(header) + chained(dated));
}
