import { closest, distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a typo of, if any is close. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  if (candidates.length === 0) return undefined;
  const best = closest(word, candidates);
  const limit = Math.min(word.length - 1, Math.max(2, Math.floor(word.length / 3)));
  return distance(word, best) <= limit ? best : undefined;
}
