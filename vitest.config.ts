import { defineConfig } from 'vitest/config';

// No test may see the credentials of the machine that it runs on.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|CLAUDE|CLAW|AWS|AZURE|GOOGLE)_/.test(name)) delete process.env[name];
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: '100%',
    // Most tests drive real processes on a shared machine. The report marks each one that needed its second try.
    retry: process.env.CI ? 1 : 0,
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
