import { defineConfig } from 'oxlint';

/** The one folder that may import each large library. */
const LIBRARY_HOMES = {
  '@anthropic-ai/sdk': ['host/model'],
  '@anthropic-ai/*-sdk': ['host/model'],
  '@anthropic-ai/sandbox-runtime': ['host/processes'],
  '@oclif/core': ['host/cli', 'host/commands'],
  '@earendil-works/pi-tui': ['host/frontends/tui'],
  '@agentclientprotocol/*': ['host/frontends/acp'],
  '@modelcontextprotocol/client': ['plugins/mcp'],
  '@modelcontextprotocol/server': ['host/frontends/mcp'],
  '@secretlint/*': ['host/secrets'],
  cosmiconfig: ['host/config'],
  execa: ['host/processes'],
  piscina: ['host/workers'],
};

const SERVICES = [
  'model',
  'scheduler',
  'workers',
  'permissions',
  'processes',
  'registry',
  'config',
  'session',
  'secrets',
  'undo',
];
const folders = (...names) => names.map((name) => `^(\\.\\./)+(host/)?${name}/`);
const ABOVE_SERVICES = [...folders('cli', 'commands', 'frontends'), '^(\\.\\./)+(index|library)\\.ts$'];

/** Imports run one way: commands → front ends → index → agent and services → SDK. Later entries win. */
const FORBIDDEN = {
  host: [],
  'host/cli': [],
  'host/commands': [],
  ...Object.fromEntries(SERVICES.map((name) => [`host/${name}`, ABOVE_SERVICES])),
  'host/agent': [...ABOVE_SERVICES, ...folders('model', 'scheduler', 'workers', 'processes', 'config')],
  ...Object.fromEntries(
    ['', '/tui', '/acp', '/mcp'].map((name) => [
      `host/frontends${name}`,
      folders('cli', 'commands', 'agent', ...SERVICES),
    ]),
  ),
  sdk: ['^(\\.\\./)+host/(.*/|contract|installation)', '^(\\.\\./)+plugins/'],
  plugins: ['^(\\.\\./)+(host|core-tools)/'],
  'plugins/mcp': ['^(\\.\\./)+(host|core-tools)/'],
};

function importRules(folder, forbidden) {
  const foreign = Object.entries(LIBRARY_HOMES).filter(([, homes]) => !homes.includes(folder));
  const patterns = [
    ...foreign.map(([name, homes]) => ({
      group: [name, `${name}/**`],
      message: `Import it from src/${homes[0]} only.`,
    })),
    ...forbidden.map((regex) => ({ regex, message: 'Imports run one way: see docs/architecture.md.' })),
  ];
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig({
  plugins: ['typescript', 'unicorn', 'oxc', 'import', 'vitest'],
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
      files: ['src/**'],
      rules: {
        'typescript/explicit-module-boundary-types': 'error',
        'typescript/no-misused-promises': 'error',
        'typescript/no-unsafe-assignment': 'error',
        'typescript/no-unsafe-member-access': 'error',
        'typescript/no-unsafe-return': 'error',
        'import/no-cycle': 'error',
      },
    },
    ...Object.entries(FORBIDDEN).map(([folder, forbidden]) => importRules(folder, forbidden)),
  ],
});
