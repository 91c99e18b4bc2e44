// Holds a tiny real conversation, in a session like any other, and reports what worked.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { randomId } from '../../../lib/random-id.ts';
import {
  isThinking,
  textOf,
  type ModelInfo,
  type Reply,
  type SessionEvent,
  type Settings,
} from '../../../sdk/index.ts';
import { modelSettings } from '../../../sdk/settings/model.ts';
import { smallWindowWarning } from '../../model/describe.ts';
import type { Session } from '../../session/contract.ts';
import { openProject } from '../../session/project.ts';
import { withSession } from '../session-flags.ts';
import { failed, ok, warning, type Finding } from './checks.ts';

const FILE = 'word.txt';
const PROMPT = `First work out which of 91, 97 and 119 is prime. Then read ${FILE} with your tool. Answer in three sentences, and include the word from the file.`;
/** With claw's own prompt this passes 4,096 tokens, below which some models cache nothing. */
const FILLER = Array.from({ length: 260 }, (_, line) => `Line ${line} only fills the prompt cache.`).join('\n');
const MAX_REQUESTS = 4;

type Findings = [check: string, finding: Finding][];

/** It runs in an empty folder, with the model settings of this one, so no part of a project is sent. */
export async function liveCheck(model: string | undefined): Promise<Findings> {
  const { workspace, config } = await openProject({ settings: { model } });
  const given: Settings = Object.fromEntries(Object.entries(config.get()).filter(([key]) => key in modelSettings));
  const settings = {
    ...given,
    fallbackModel: undefined,
    maxRetries: 1,
    disableAllHooks: true,
    cacheTtl: '5m' as const,
  };
  const cwd = fs.mkdtempSync(path.join(os.tmpdir(), 'claw-doctor-'));
  const word = `w${randomId()}`;
  const litter = [cwd];
  try {
    fs.writeFileSync(path.join(cwd, FILE), `${word}\n`);
    const options = {
      cwd,
      env: workspace.env,
      settings,
      strictMcpConfig: true,

      maxTurns: MAX_REQUESTS,
    };
    return await withSession(options, (session) => {
      if (session.host.workspace.root === fs.realpathSync(cwd)) litter.push(session.host.workspace.projectStateDir);
      session.host.permissions.setMode('read-only');
      return converse(session, word);
    });
  } finally {
    for (const folder of litter) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

async function converse(session: Session, word: string): Promise<Findings> {
  const isSmall = smallWindowWarning(await session.host.model.lookUp()) !== undefined;
  const startedAt = performance.now();
  const events = await Array.fromAsync(session.prompt(isSmall ? PROMPT : `${FILLER}\n\n${PROMPT}`));
  const seconds = ((performance.now() - startedAt) / 1000).toFixed(1);
  const model = session.host.model.current();
  const replies = events.flatMap((event) => (event.type === 'reply' ? [event.reply] : []));
  const error = events.find((event) => event.type === 'turn_end')?.error;
  const { costUsd, requests } = session.host.conversation.status();
  const cost = ok(
    `${costUsd === null ? 'unknown, since the model has no known price,' : `$${costUsd.toFixed(4)}`} for ${requests} request${requests === 1 ? '' : 's'}`,
  );
  if (error !== undefined)
    return [['Model', failed(`${model.id}: ${error}`)], ...(requests > 0 ? [['Cost', cost] as Findings[number]] : [])];
  return [
    ['Model', ok(`${model.id} answered in ${seconds} s`)],
    ['Window', windowFinding(model)],
    ['Streaming', streaming(events)],
    ['Tool call', toolCall(replies, word)],
    ['Thinking', thinking(replies, model)],
    ['Cache', cache(replies)],
    ['Cost', cost],
  ];
}

function windowFinding(model: ModelInfo): Finding {
  if (model.isWindowAssumed)
    return warning(`It is unknown. Set "contextWindow" if it is under ${model.contextWindow} tokens.`);
  const problem = smallWindowWarning(model);
  return problem === undefined ? ok(`${model.contextWindow} tokens`) : warning(problem);
}

function streaming(events: SessionEvent[]): Finding {
  const lastRequest = events.slice(events.findLastIndex(({ type }) => type === 'tool_end') + 1);
  const pieces = lastRequest.filter(({ type }) => type === 'text_delta' || type === 'thinking_delta').length;
  if (pieces > 1) return ok(`the answer came in ${pieces} pieces`);
  return warning('The answer came all at once. If a proxy is between, turn its buffering off.');
}

function toolCall(replies: Reply[], word: string): Finding {
  if (textOf(replies.at(-1)?.content ?? []).includes(word)) return ok('it read a file, and used what was in it');
  if (replies.some(({ stopReason }) => stopReason === 'tool_use')) {
    return warning('It called a tool, but its answer lacks the word from the file. A stronger model may do better.');
  }
  return failed(
    'It called no tool. Choose a model that can, and for llama.cpp or vLLM turn on tool calls at the server.',
  );
}

function thinking(replies: Reply[], { reasons }: ModelInfo): Finding {
  const first = replies.findIndex(({ content }) => content.some(isThinking));
  if (first !== -1) return ok(first < replies.length - 1 ? 'it thought, and the server took that back' : 'it thought');
  return reasons === true
    ? warning('It did not think. It may not have needed to.')
    : ok('none, and none was asked for');
}

function cache(replies: Reply[]): Finding {
  const read = Math.max(0, ...replies.slice(1).map(({ usage }) => usage.cache_read_input_tokens));
  if (read > 0) return ok(`${read} tokens were read from it`);
  return warning('The server reported no cache hit. Some never report one, and some cache only now and then.');
}
