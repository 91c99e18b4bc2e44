import { defineConfig } from 'vitest/config';

// No test may see the credentials of the machine that it runs on.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC|CLAUDE|CLAW|AWS|AZURE|GOOGLE)_/.test(name)) delete process.env[name];
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
  },
});
