import type { TranscriptEntry } from '../../../sdk/index.ts';

const MAX_SUMMARY_CHARS = 120;

export function headingOf({ number, kind, call }: TranscriptEntry): string {
  if (call === undefined) return `[entry ${number}: ${kind}]`;
  const summary = call.summary.slice(0, MAX_SUMMARY_CHARS).replaceAll(/\s+/g, ' ');
  return `[entry ${number}: ${call.isError ? 'error' : 'result'} of ${`${call.tool} ${summary}`.trim()}]`;
}
