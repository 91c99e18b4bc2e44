import picomatch from 'picomatch';

/** As in .gitignore: a glob with no slash matches at any depth, a folder covers its files, and `!` excludes. */
export function matchesGlobs(relativePath: string, globs: string[]): boolean {
  const matches = (glob: string): boolean => {
    const trimmed = glob.replace(/\/$/, '');
    const anchored = trimmed.includes('/') ? trimmed.replace(/^\.?\//, '') : `**/${trimmed}`;
    return anchored !== '' && picomatch.isMatch(relativePath, [anchored, `${anchored}/**`], { dot: true });
  };
  const excluded = globs.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
  return !excluded && globs.some((glob) => !glob.startsWith('!') && matches(glob));
}
