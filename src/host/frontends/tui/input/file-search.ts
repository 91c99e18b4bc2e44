import { setImmediate as letKeysIn } from 'node:timers/promises';
import { fuzzyMatch } from '../toolkit.ts';

/** Paths looked at between two chances for a key to be read. */
const SLICE = 5000;
/** The best paths by a rough rank, which are all that the exact and slower rank sees. */
const SHORTLIST = 200;
/** Ranks of one tier lie within this span. */
const TIER_SPAN = 10_000;
/** The first tier in which the query's characters are apart. */
const LOOSE = 4;

interface Ranked {
  path: string;
  rank: number;
}

/** Fuzzy search over a project's files and folders, which stays out of the way of typing however many there are. */
export class FileSearch {
  readonly #paths: string[];
  /** A longer query can match only what the shorter one did. */
  #last: { query: string; matches: string[] };

  private constructor(paths: string[]) {
    this.#paths = paths;
    this.#last = { query: '', matches: paths };
  }

  static async over(files: string[]): Promise<FileSearch> {
    const folders = new Set<string>();
    for (const [index, file] of files.entries()) {
      if (index % (SLICE * 4) === SLICE) await letKeysIn();
      let folder = parentOf(file);
      while (folder !== '' && !folders.has(folder)) {
        folders.add(folder);
        folder = parentOf(folder);
      }
    }
    return new FileSearch([...folders].concat(files));
  }

  /** The best matches first, with a slash after each folder. None if the signal aborts. */
  async find(text: string, signal: AbortSignal): Promise<string[]> {
    const query = text.toLowerCase();
    const isMatch = inOrder(query);
    const candidates = query.startsWith(this.#last.query) ? this.#last.matches : this.#paths;
    const matches: string[] = [];
    let best: Ranked[] = [];
    let worstKept = Infinity;
    for (let start = 0; start < candidates.length; start += SLICE) {
      if (start > 0) await letKeysIn();
      if (signal.aborted) return [];
      for (const path of candidates.slice(start, start + SLICE)) {
        const lower = path.toLowerCase();
        if (!isMatch(lower)) continue;
        matches.push(path);
        const rank = tierOf(query, lower) * TIER_SPAN + path.length;
        if (rank < worstKept) best.push({ path, rank });
      }
      best = best.sort((a, b) => a.rank - b.rank).slice(0, SHORTLIST);
      worstKept = best[SHORTLIST - 1]?.rank ?? Infinity;
    }
    this.#last = { query, matches };
    return best
      .map(({ path, rank }) => ({ path, rank: rank < LOOSE * TIER_SPAN ? rank : looseRank(query, path) }))
      .sort((a, b) => a.rank - b.rank || (a.path < b.path ? -1 : 1))
      .map(({ path }) => path);
  }
}

function parentOf(path: string): string {
  return path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);
}

/** A test for the query's characters, in order. */
function inOrder(query: string): (text: string) => boolean {
  const characters = query.split('');
  return (text) => {
    let at = 0;
    return characters.every((character) => (at = text.indexOf(character, at) + 1) > 0);
  };
}

/** Lower is better: an entry of the folder being typed, the start of a name, a part of one, a part of the path. */
function tierOf(query: string, path: string): number {
  const nameStart = path.lastIndexOf('/', path.length - 2) + 1;
  if (path.startsWith(query) && nameStart <= query.length) return 0;
  if (path.startsWith(query, nameStart)) return 1;
  if (path.includes(query, nameStart)) return 2;
  if (path.includes(query)) return 3;
  return inOrder(query)(path.slice(nameStart)) ? LOOSE : LOOSE + 1;
}

function looseRank(query: string, path: string): number {
  return (tierOf(query, path.toLowerCase()) + 0.5) * TIER_SPAN + fuzzyMatch(query, path).score;
}
