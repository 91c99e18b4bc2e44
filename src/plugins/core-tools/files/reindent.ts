export const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? '';

/**
 * Learns from matched lines how the model's indentation maps to the file's, and applies that to new lines.
 * A first line with no indentation may start in the middle of a line, so it says nothing and is left alone.
 */
export function reindenter(written: string[], real: string[]): (line: string, isFirst: boolean) => string {
  const known = new Map<string, string>();
  for (const [index, line] of written.entries()) {
    const [from, to] = [indentOf(line), indentOf(real[index] ?? '')];
    if (line === from || (index === 0 && from === '' && to === '')) continue;
    if ((known.get(from) ?? to) !== to) {
      throw new Error('The old text is nested differently from the file. Copy its indentation exactly.');
    }
    known.set(from, to);
  }
  if (known.entries().every(([from, to]) => from === to)) return (line) => line;

  const levels = [...known].toSorted(([a], [b]) => a.length - b.length);
  const [[lowFrom, lowTo] = ['', ''], [highFrom, highTo] = ['', '']] = [levels[0], levels.at(-1)];
  const character = highTo[0] ?? ' ';
  const isSameCharacter = (highFrom[0] ?? character) === character;
  // The file's characters for each of the model's. One level alone shows a shift, unless tabs stand for spaces.
  let scale = isSameCharacter ? 1 : highTo.length / highFrom.length;
  if (levels.length > 1) scale = (highTo.length - lowTo.length) / (highFrom.length - lowFrom.length || 1);

  return (line, isFirst) => {
    const indent = indentOf(line);
    if (line === indent || (isFirst && indentOf(written[0] ?? '') === indentOf(real[0] ?? ''))) return line;
    const width = Math.max(0, Math.round(lowTo.length + (indent.length - lowFrom.length) * scale));
    return (known.get(indent) ?? character.repeat(width)) + line.slice(indent.length);
  };
}
