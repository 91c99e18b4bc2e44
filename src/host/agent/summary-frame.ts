import { shareOf } from '../../lib/text/listing.ts';
import { clipText } from '../../lib/text/strings.ts';
import type { Todo } from '../../sdk/index.ts';
import type { UserRequest } from '../history/history.ts';
import { CHARS_PER_TOKEN } from '../history/tokens.ts';

/** A request that would be cut shorter than this says too little, and is left out instead. */
const MIN_REQUEST_CHARS = 400;
/** What the tags around a request take, with the notice of a cut. */
const TAG_CHARS = 70;

export interface FrameParts {
  summary: string;
  /** Oldest first. */
  requests: readonly UserRequest[];
  /** The entry of the latest prompt. It and what steered it are never cut. */
  currentFrom: number;
  /** The room for the requests before it. */
  requestTokens: number;
  todos: readonly Todo[];
  /** The tool that reads the conversation's log, if the agent has one. */
  logTool: string | undefined;
}

/** The message that takes the place of a compaction's dropped ones. */
export function frame({ summary, requests, currentFrom, requestTokens, todos, logTool }: FrameParts): string {
  const earlier = requests.filter(({ entry }) => entry < currentFrom);
  const current = requests.slice(earlier.length);
  const fitted = fit(earlier, requestTokens * CHARS_PER_TOKEN);
  const omitted = earlier.length - fitted.length;
  const isCut = fitted.some(({ text }, index) => text !== earlier[omitted + index]?.text);
  const losses = [omitted > 0 && `the first ${omitted} are left out`, isCut && 'the longest are cut'].filter(Boolean);
  const source = logTool === undefined ? 'ask the user if you need them' : `${logTool} has them whole`;
  const caveat = losses.length === 0 ? '' : ` (for room, ${losses.join(' and ')}: ${source})`;
  const list = todos.map(({ status, content }) => `- [${status}] ${content}`).join('\n');
  const parts = [
    `The earlier conversation was compacted. This is what it came to:\n\n${summary}`,
    earlier.length > 0 && `The user's earlier requests, oldest first and word for word${caveat}:\n${quote(fitted)}`,
    current.length > 0 && `The user's current request, word for word:\n${quote(current)}`,
    list !== '' && `Your to-do list:\n${list}`,
    logTool !== undefined &&
      `Nothing is lost: ${logTool} searches and reads all earlier prompts, replies, calls and results. Use it for a detail that is missing here.`,
    'Read a file again before you rely on its exact content, and load again any skill that the task still needs.',
  ];
  return parts.filter((part) => part !== false).join('\n\n');
}

function quote(requests: readonly UserRequest[]): string {
  return requests.map(({ entry, text }) => `<request entry="${entry}">\n${text}\n</request>`).join('\n');
}

/** Cuts the longest first, since a pasted log matters less than a short correction. Then it leaves out the oldest. */
function fit(requests: readonly UserRequest[], chars: number): UserRequest[] {
  let spare = chars;
  const lastOmitted = requests.findLastIndex(
    ({ text }) => (spare -= Math.min(text.length, MIN_REQUEST_CHARS) + TAG_CHARS) < 0,
  );
  const kept = requests.slice(lastOmitted + 1);
  const limit = shareOf(
    kept.map(({ text }) => text.length),
    chars - kept.length * TAG_CHARS,
  );
  return kept.map((request) => ({ ...request, text: clipText(request.text, limit) }));
}
