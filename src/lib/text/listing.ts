import { shorten } from './strings.ts';

export interface Listing {
  lines: string[];
  /** How many entries, from the end, have no line. */
  omitted: number;
  /** Whether the limit cut a description. */
  isCut: boolean;
}

/** Lines of `- name: description` within about `chars`. Names get up to half, and the longest descriptions are cut first. */
export function listWithin(entries: readonly { name: string; description: string }[], chars: number): Listing {
  let room = chars;
  let count = 0;
  for (const { name } of entries) {
    if (room - name.length < chars / 2) break;
    room -= name.length + '- : …\n'.length;
    count++;
  }
  const listed = entries.slice(0, count);
  const share = shareOf(
    listed.map(({ description }) => description.length),
    room,
  );
  return {
    lines: listed.map(({ name, description }) => `- ${name}${description && `: ${shorten(description, share)}`}`),
    omitted: entries.length - count,
    isCut: share < Infinity,
  };
}

/** The longest that each may be for all to fit. What the short ones leave goes to the others. */
export function shareOf(lengths: number[], total: number): number {
  let left = total;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return share;
    left -= length;
  }
  return Infinity;
}
