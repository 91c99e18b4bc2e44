import { defineConfig } from 'oxlint';

/** The only folders that may import each large library. */
const LIBRARY_HOMES = {
  '@anthropic-ai/sdk': ['host/model'],
  '@anthropic-ai/*-sdk': ['host/model'],
  '@anthropic-ai/sandbox-runtime': ['host/sandbox'],
  '@oclif/core': ['host/cli'],
  '@earendil-works/pi-tui': ['host/frontends/tui'],
  '@agentclientprotocol/*': ['host/frontends/acp', 'host/frontends/remote', 'host/frontends/background'],
  '@modelcontextprotocol/client': ['plugins/mcp', 'host/frontends/agent-sdk'],
  '@modelcontextprotocol/server': ['host/frontends/mcp'],
  '@secretlint/*': ['host/secrets'],
  cosmiconfig: ['host/config'],
  execa: ['host/processes', 'host/git', 'host/frontends/tui', 'lib/http'],
  'vscode-jsonrpc': ['plugins/language-servers'],
  piscina: ['host/plugin-host/pool', 'host/checkouts'],
};

function libraryRule(folder?: string) {
  const patterns = Object.entries(LIBRARY_HOMES)
    .filter(([, homes]) => !homes.some((home) => home === folder))
    .map(([name, homes]) => ({ group: [name, `${name}/**`], message: `Import it from src/${homes[0]} only.` }));
  return { 'no-restricted-imports': ['error', { patterns }] };
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'vitest'],
  jsPlugins: ['./scripts/lint/layers.ts'],
  categories: { correctness: 'error' },
  ignorePatterns: ['dist', 'test/**/fixtures/**'],
  rules: {
    'typescript/no-explicit-any': 'error',
    'vitest/require-mock-type-parameters': 'off',
    'vitest/valid-expect': ['error', { maxArgs: 2 }],
    'vitest/expect-expect': ['error', { assertFunctionNames: ['expect', 'expect*', 'fc.assert'] }],
    // Interfaces here declare methods, and their objects are closures that have no `this`.
    'typescript/unbound-method': 'off',
  },
  overrides: [
    {
      files: ['src/**', 'bench/**'],
      rules: {
        'typescript/explicit-module-boundary-types': 'error',
        'typescript/no-misused-promises': 'error',
        'typescript/no-unsafe-assignment': 'error',
        'typescript/no-unsafe-member-access': 'error',
        'typescript/no-unsafe-return': 'error',
        'import/no-cycle': 'error',
      },
    },
    { files: ['src/**'], rules: { 'claw/layers': 'error', ...libraryRule() } },
    ...Object.values(LIBRARY_HOMES)
      .flat()
      .map((home) => ({ files: [`src/${home}/**`], rules: libraryRule(home) })),
  ],
});
