import { expect, test } from 'vitest';
import { importProblem } from '../../scripts/lint/layers.ts';

test.each([
  ['src/host/agent/loop.ts', 'src/host/history/history.ts'],
  ['src/host/config/trust/trust.ts', 'src/host/config/places.ts'],
  ['src/host/config/index.ts', 'src/host/config/trust/trust.ts'],
  ['src/host/frontends/tui/app.ts', 'src/host/session/contract.ts'],
  ['src/plugins/mcp/server.ts', 'src/sdk/index.ts'],
  ['src/plugins/mcp/server.ts', 'src/lib/http/client.ts'],
  ['src/lib/installation.ts', 'package.json'],
])('%s may import %s', (from, to) => {
  expect(importProblem(from, to)).toBeUndefined();
});

test.each([
  ['src/host/history/history.ts', 'src/host/agent/loop.ts', 'history/ may not import agent/'],
  ['src/host/undo/storage/store.ts', 'src/host/undo/git/refs.ts', 'storage/ may not import git/'],
  ['src/host/new/index.ts', 'src/host/config/index.ts', 'new/ may not import config/'],
  ['src/host/cli/route.ts', 'src/host/new/index.ts', 'cli/ may not import new/'],
  ['src/lib/json.ts', 'src/sdk/index.ts', 'lib/ may not import sdk/'],
  ['src/plugins/mcp/server.ts', 'src/host/config/index.ts', 'plugins/ may not import host/'],
  ['src/plugins/mcp/server.ts', 'src/plugins/hooks/fire.ts', 'mcp/ may not import hooks/'],
  ['src/plugins/mcp/server.ts', 'src/sdk/settings/mcp.ts', 'through sdk/index.ts'],
  ['src/host/frontends/tui/app.ts', 'src/host/session/turn.ts', 'only the Session'],
  ['src/host/agent/loop.ts', 'src/plugins/core-tools/tools/bash.ts', "a plugin's code"],
])('%s may not import %s', (from, to, reason) => {
  expect(importProblem(from, to)).toContain(reason);
});
