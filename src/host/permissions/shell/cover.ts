import type { ShellLine } from '../../../lib/bash/analyze.ts';
import type { ShellWord } from '../../../lib/bash/words.ts';
import { piecesOf } from '../wildcard.ts';
import { surelyMatches, typedText } from './match.ts';

/** Commands that do one kind of thing whatever their arguments are, so that a rule for all of them is still narrow. */
const FAMILY =
  /^(git (add|commit|status|diff|log|show|blame)|(npm|pnpm|yarn|bun) (test|run [\w:-]+)|(cargo|go) (build|test|check|vet|clippy|fmt)|pytest|ls|cat|head|tail|wc|grep|echo|cd|pwd)(?= |$)/;
const STANDARD_STREAM = /^\/dev\/(null|stdin|stdout|stderr)$/;
/** A longer command will not come again. */
const MAX_PROPOSAL_LENGTH = 500;
const MAX_PROPOSALS = 5;

/**
 * Whether the specifiers of some allow rules cover every command and redirect of a line. The result has the
 * specifiers that did, or else the narrowest to add.
 */
export function coverLine(
  line: ShellLine,
  specifiers: string[],
  mayWrite: (target: string) => boolean,
): { covered: boolean; specifiers: string[] } {
  const source = line.source.trim();
  const exact = specifiers.find((specifier) => piecesOf(specifier).length === 1 && piecesOf(specifier)[0] === source);
  if (exact !== undefined) return { covered: true, specifiers: [exact] };

  const changesFolder = line.reached.some(([first]) => /^(cd|pushd|popd)$/.test(first?.value ?? ''));
  const redirectsAreCovered = line.redirects.every(({ target, writes }) => {
    const { value, text, dynamic } = target;
    if (dynamic || /^\/dev\/(tcp|udp)\//.test(value)) return false;
    if (!writes || STANDARD_STREAM.test(value)) return true;
    // Bash reads `~name`, a quoted `~` and a `..` after a link in its own way.
    const isPlain = !/(^|\/)\.\.(\/|$)/.test(value) && (!value.startsWith('~') || text.startsWith('~/'));
    return isPlain && (!changesFolder || value.startsWith('/')) && mayWrite(value);
  });
  const hasUnknownProgram = line.reached.some(([first]) => first?.dynamic);
  if (line.opaque || line.evaluatesValues || hasUnknownProgram || !redirectsAreCovered) {
    return { covered: false, specifiers: proposals([literal(source)]) };
  }

  const matched = line.commands.map((words) => specifiers.find((specifier) => surelyMatches(specifier, words)));
  const open = line.commands.filter((_, at) => matched[at] === undefined);
  if (open.length > 0) return { covered: false, specifiers: proposals(open.map(narrowest)) };
  const used = [...new Set(matched.filter((specifier) => specifier !== undefined))];
  return used.length > 0
    ? { covered: true, specifiers: used }
    : { covered: false, specifiers: proposals([literal(source)]) };
}

function literal(text: string): string {
  return text.replaceAll('*', '\\*');
}

function narrowest(words: ShellWord[]): string {
  const family = FAMILY.exec(typedText(words))?.[0];
  return family === undefined ? literal(typedText(words)) : `${family} *`;
}

function proposals(specifiers: string[]): string[] {
  const distinct = [...new Set(specifiers)];
  const isUseful = (specifier: string): boolean => specifier !== '' && specifier.length <= MAX_PROPOSAL_LENGTH;
  return distinct.length <= MAX_PROPOSALS && distinct.every(isUseful) ? distinct : [];
}
