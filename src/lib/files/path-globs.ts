import picomatch from 'picomatch';
import { plainSpelling } from './lookalikes.ts';
import { isInside } from './paths.ts';

/** The usual file systems of macOS and Windows find a file under any letter case. */
const IGNORES_CASE = process.platform !== 'linux';

/** The glob that matches just this path. */
export function escapeGlob(file: string): string {
  return file.replaceAll(/[\\*?[\]{}()!|"]/g, '\\$&');
}

/** Splits an absolute glob into the plain path that it starts with and the pattern below, which may be empty. */
export function splitGlob(glob: string): { base: string; pattern: string } {
  const segments = glob.split('/');
  const wild = segments.findIndex((segment) => /[*?[{]/.test(segment.replaceAll(/\\./g, '')));
  const plain = wild === -1 ? segments : segments.slice(0, wild);
  return { base: plain.join('/').replaceAll(/\\(.)/g, '$1') || '/', pattern: segments.slice(plain.length).join('/') };
}

/** Tests whether one of some absolute globs matches a path, or a folder above it, in any spelling that looks the same. */
export function coveredBy(globs: readonly string[]): (file: string) => boolean {
  const fold = (text: string): string => plainSpelling(IGNORES_CASE ? text.toLowerCase() : text);
  const tests = globs.map((glob): ((file: string) => boolean) => {
    const { base, pattern } = splitGlob(fold(glob));
    if (pattern === '') return (file) => isInside(file, base);
    const plain = withPlainPunctuation(pattern);
    const matches = picomatch([plain, `${plain}/**/*`], { dot: true, nonegate: true, noextglob: true, flags: 's' });
    return (file) => isInside(file, base) && matches(file.slice(base.length).replace(/^\//, ''));
  });
  return (file) => {
    const folded = fold(file);
    return tests.some((test) => test(folded));
  };
}

/** picomatch reads these as a regular expression would, but in a name such as `(admin)` they are plain characters. */
function withPlainPunctuation(pattern: string): string {
  return pattern.replaceAll(/\\.|([()|"+])/gs, (match, mark?: string) => (mark === undefined ? match : `\\${mark}`));
}
