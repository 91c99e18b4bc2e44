import { plainText } from '../../../lib/text/plain-text.ts';
import { resultText, textOf, type Host } from '../../../sdk/index.ts';
import { redactor } from './redact.ts';

export type Entry =
  | { kind: 'message'; speaker: 'You' | 'claw'; text: string }
  | { kind: 'call'; title: string; input: string; output: string; isError: boolean }
  | { kind: 'note'; text: string };

export interface Transcript {
  title: string;
  subtitle: string;
  entries: Entry[];
}

/** The conversation as plain text, with no credentials in it. */
export function transcriptOf(host: Host): Transcript {
  const redact = redactor(host);
  const clean = (text: string): string => redact(plainText(text));
  const entries: Entry[] = [];
  for (const event of host.conversation.replay()) {
    if (event.type === 'prompt') entries.push({ kind: 'message', speaker: 'You', text: clean(event.text) });
    if (event.type === 'compaction_end') entries.push({ kind: 'note', text: 'The conversation was compacted here.' });
    if (event.type === 'reply') {
      const text = clean(textOf(event.reply.content)).trim();
      if (text !== '') entries.push({ kind: 'message', speaker: 'claw', text });
    }
    if (event.type === 'tool_end') {
      const { call, summary, result } = event;
      entries.push({
        kind: 'call',
        title: firstLine(clean(`${call.name} ${summary}`)),
        input: clean(JSON.stringify(call.input, undefined, 2)),
        output: clean(resultText(result.content)),
        isError: result.isError,
      });
    }
  }
  const { sessionId, model } = host.conversation.status();
  const title = firstLine(entries.find((entry) => entry.kind === 'message')?.text ?? '');
  return { title, subtitle: `claw ${host.version} · ${clean(model)} · conversation ${sessionId}`, entries };
}

function firstLine(text: string): string {
  return text.trim().replace(/\n.*/s, '').slice(0, 100).toWellFormed();
}
