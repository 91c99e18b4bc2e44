export const MAX_OUTLINE_BYTES = 2 * 2 ** 20;

const EXTENSIONS = {
  javascript: 'js mjs cjs jsx',
  typescript: 'ts mts cts',
  tsx: 'tsx',
  python: 'py pyi',
  go: 'go',
  rust: 'rs',
  java: 'java',
  cpp: 'c h cc cpp cxx hh hpp hxx',
  php: 'php',
  markdown: 'md markdown mdx',
};

export type Language = keyof typeof EXTENSIONS;

/** The language of a file that claw has a parser for. */
export function languageOf(name: string): Language | undefined {
  const extension = /\.(\w+)$/.exec(name)?.[1]?.toLowerCase() ?? '';
  return (Object.keys(EXTENSIONS) as Language[]).find((language) =>
    EXTENSIONS[language].split(' ').includes(extension),
  );
}
