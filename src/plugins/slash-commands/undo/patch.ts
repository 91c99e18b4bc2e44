// Each hunk of a plan has its own context, so that it can be shown alone. In one diff, no line may come twice.

const HEADER = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@$/;

interface Hunk {
  oldStart: number;
  oldLength: number;
  newStart: number;
  newLength: number;
  lines: string[];
}

/** The body of a unified diff, in which hunks that share or touch lines have become one. */
export function joinHunks(hunks: readonly string[]): string {
  const joined: Hunk[] = [];
  for (const hunk of hunks.map(parse)) {
    const last = joined.at(-1);
    const shared = last ? last.oldStart + last.oldLength - hunk.oldStart : -1;
    if (!last || shared < 0) {
      joined.push(hunk);
      continue;
    }
    last.oldLength += hunk.oldLength - shared;
    last.newLength += hunk.newLength - shared;
    for (const line of hunk.lines.slice(shared)) last.lines.push(line);
  }
  return joined.map(format).join('');
}

function parse(text: string): Hunk {
  const [header = '', ...lines] = text.split('\n').slice(0, -1);
  const [oldStart = 0, oldLength = 0, newStart = 0, newLength = 0] = HEADER.exec(header)?.slice(1).map(Number) ?? [];
  return { oldStart, oldLength, newStart, newLength, lines };
}

function format({ oldStart, oldLength, newStart, newLength, lines }: Hunk): string {
  return `@@ -${oldStart},${oldLength} +${newStart},${newLength} @@\n${lines.join('\n')}\n`;
}
