// claw's config for this repository. Run `claw trust` once, since it names code to run.
import { defineConfig } from 'claw-code/sdk';

export default defineConfig({
  permissionMode: 'workspace-write',
  plugins: [
    './examples/plugins/blame.ts',
    { source: './examples/plugins/changelog.ts', options: { file: 'CHANGELOG.md' } },
    { source: './examples/plugins/github-issue.ts', enabled: false },
  ],
});
