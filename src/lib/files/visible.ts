import { plainSpelling } from './lookalikes.ts';
import { coveredBy, splitGlob } from './path-globs.ts';
import { isInside } from './paths.ts';

/**
 * Tells whether a real path at or below `start` may appear in a result. The host has allowed `start` itself,
 * so a glob that covers it has an exception there, as claw's own folder has for saved output.
 */
export function visibleUnder(start: string, hiddenPaths: string[]): (file: string) => boolean {
  const fold = (file: string): string => plainSpelling(file.toLowerCase());
  const relevant = hiddenPaths.filter((glob) => {
    const [base, folder] = [fold(splitGlob(glob).base), fold(start)];
    return (isInside(base, folder) || isInside(folder, base)) && !coveredBy([glob])(start);
  });
  if (relevant.length === 0) return () => true;
  const isHidden = coveredBy(relevant);
  return (file) => !isHidden(file);
}
