import type { JsonObject, LanguageServerSettings } from '../../sdk/index.ts';

export interface Language {
  /** Its key in the `languageServers` setting. */
  name: string;
  extensionToLanguage: Record<string, string>;
  /** The first of these that is installed is used. */
  programs: string[];
  /** The outermost folder with one of these files is a server's root. */
  manifests: string[];
  /** Globs from that root, of what changes when dependencies are installed. */
  dependencies: string[];
  /** Matches the files on which no others depend. */
  neverImported?: RegExp;
  /** Its servers have no index, or one project for each config file, so they know only what the open files lead to. */
  needsOpenFiles?: boolean;
}

export const LANGUAGES: Language[] = [
  {
    name: 'typescript',
    extensionToLanguage: {
      '.ts': 'typescript',
      '.mts': 'typescript',
      '.cts': 'typescript',
      '.tsx': 'typescriptreact',
      '.js': 'javascript',
      '.mjs': 'javascript',
      '.cjs': 'javascript',
      '.jsx': 'javascriptreact',
    },
    programs: ['tsc', 'tsgo', 'typescript-language-server'],
    manifests: ['package.json', 'tsconfig.json', 'jsconfig.json'],
    dependencies: ['node_modules/.{package-lock.json,modules.yaml,yarn-integrity,yarn-state.yml}', 'tsconfig.*.json'],
    needsOpenFiles: true,
  },
  {
    name: 'python',
    extensionToLanguage: { '.py': 'python', '.pyi': 'python' },
    programs: ['basedpyright-langserver', 'pyright-langserver', 'ty', 'pyrefly', 'pylsp'],
    manifests: ['pyproject.toml', 'pyrightconfig.json', 'setup.py', 'setup.cfg', 'requirements.txt'],
    dependencies: ['{.venv,venv}/lib/*/site-packages'],
  },
  {
    name: 'go',
    extensionToLanguage: { '.go': 'go' },
    programs: ['gopls'],
    manifests: ['go.work', 'go.mod'],
    dependencies: ['go.sum', 'vendor/modules.txt'],
  },
  {
    name: 'rust',
    extensionToLanguage: { '.rs': 'rust' },
    programs: ['rust-analyzer'],
    manifests: ['Cargo.toml'],
    dependencies: ['Cargo.lock'],
  },
  {
    name: 'c',
    extensionToLanguage: {
      '.c': 'c',
      '.h': 'c',
      '.cc': 'cpp',
      '.cpp': 'cpp',
      '.cxx': 'cpp',
      '.hh': 'cpp',
      '.hpp': 'cpp',
      '.hxx': 'cpp',
    },
    programs: ['clangd'],
    manifests: [],
    dependencies: ['{.,build}/compile_commands.json', 'compile_flags.txt', '.clangd'],
    neverImported: /\.(c|cc|cpp|cxx)$/i,
    needsOpenFiles: true,
  },
];

interface ProgramDefaults extends LanguageServerSettings {
  /** The `initializationOptions` that depend on the project's files. */
  optionsFor?(sources: string[]): JsonObject;
}

const NATIVE_TYPESCRIPT = {
  args: ['--lsp', '--stdio'],
  settings: { typescript: { disableAutomaticTypeAcquisition: true } },
};

/** How each known program is run, also where a setting names it. The sandbox has no network, so none may wait for one. */
export const PROGRAM_DEFAULTS: Record<string, ProgramDefaults> = {
  tsc: NATIVE_TYPESCRIPT,
  tsgo: NATIVE_TYPESCRIPT,
  'typescript-language-server': {
    args: ['--stdio'],
    // A second tsserver for syntax would answer from one file alone while the project loads.
    initializationOptions: { disableAutomaticTypingAcquisition: true, tsserver: { useSyntaxServer: 'never' } },
  },
  'basedpyright-langserver': {
    args: ['--stdio'],
    settings: { basedpyright: { analysis: { typeCheckingMode: 'standard' } } },
  },
  'pyright-langserver': { args: ['--stdio'] },
  ty: { args: ['server'] },
  pyrefly: { args: ['lsp'] },
  gopls: { env: { GOPROXY: 'off' }, initializationOptions: { pullDiagnostics: true } },
  'rust-analyzer': {
    env: { RUSTUP_AUTO_INSTALL: '0', CARGO_NET_OFFLINE: 'true' },
    // `cargo check` reads the disk, so it cannot say which errors a file had before.
    initializationOptions: { checkOnSave: false, cachePriming: { enable: false } },
  },
  clangd: {
    args: ['--background-index=false', '--clang-tidy=false', '--log=error'],
    // It then takes a header's earlier text from claw. As a variable, this outlasts a setting's own `args`.
    env: { CLANGD_FLAGS: '--use-dirty-headers' },
    // With no compile commands it takes a .h file for C++, and its functions for others than those of the .c files.
    optionsFor: (sources) => (sources.every((file) => /\.[ch]$/.test(file)) ? { fallbackFlags: ['-xc'] } : {}),
  },
};
