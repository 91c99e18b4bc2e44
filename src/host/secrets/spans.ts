/** Where a secret stands in a text, with the name of its variable or format. It holds no line break. */
export interface Span {
  start: number;
  end: number;
  name: string;
}

export function spansOf(pattern: RegExp, text: string, name: string): Span[] {
  return Array.from(text.matchAll(pattern), ({ 0: found, index }) => ({
    start: index,
    end: index + found.length,
    name,
  }));
}

/** In order, with those that overlap joined. Of two alike, the first gives its name. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    const last = result.at(-1);
    if (last !== undefined && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

/** Tests spans against `others`. Both come in order, and `others` do not overlap. */
export function overlapFinder(others: Span[]): (span: Span) => Span | undefined {
  let at = 0;
  return ({ start, end }) => {
    while ((others[at]?.end ?? Infinity) <= start) at++;
    return (others[at]?.start ?? Infinity) < end ? others[at] : undefined;
  };
}

/** Takes spans in order. */
export function replaceSpans(text: string, spans: Span[], replace: (found: string, span: Span) => string): string {
  let [result, done] = ['', 0];
  for (const span of spans) {
    result += text.slice(done, span.start) + replace(text.slice(span.start, span.end), span);
    done = span.end;
  }
  return result + text.slice(done);
}
