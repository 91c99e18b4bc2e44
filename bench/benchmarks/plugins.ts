// What plugins cost: at the start, for a call, and over many reloads.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atTwoSizes, type Benchmark, type SizedWorkload } from '../harness/benchmark.ts';
import { createClawSession } from '../harness/clients.ts';
import { pluginSource } from '../harness/extensions.ts';
import { inTurn, median, msOf, times } from '../harness/numbers.ts';
import { commandLineOf, descendantsOf } from '../harness/processes.ts';
import { openStage, type Stage } from '../harness/stage.ts';
import type { Figures } from '../harness/table.ts';

const PLUGINS = 50;
const STARTS = 21;
const CALLS = 1000;
const RELOADS = 20;

/** A Claude Code plugin of a usual size. Every fifth has a hook. Returns its folder. */
function writeClaudePlugin(stage: Stage, parent: string, index: number): string {
  const folder = path.join(parent, `kit-${index}`);
  const markdown = (name: string): string =>
    `---\nname: ${name}\ndescription: Use it when the task is about ${name} of kit ${index}.\n---\n${'A step.\n'.repeat(200)}`;
  for (const name of ['plan', 'test']) stage.write(`${folder}/skills/${name}/SKILL.md`, markdown(name));
  for (const name of ['commands/review', 'commands/ship', 'agents/checker']) {
    stage.write(`${folder}/${name}.md`, markdown(path.basename(name)));
  }
  if (index % 5 === 0) {
    const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ command: 'sh "${CLAUDE_PLUGIN_ROOT}/check.sh"' }] }] };
    stage.write(`${folder}/hooks/hooks.json`, { hooks });
    stage.write(`${folder}/check.sh`, 'exit 0\n');
  }
  stage.write(`${folder}/.claude-plugin/plugin.json`, { name: `kit-${index}`, version: '1.0.0' });
  return folder;
}

function byPluginId(count: number, valueOf: (index: number) => unknown): object {
  return Object.fromEntries(times(count, (index) => [`kit-${index}@shop`, valueOf(index)] as const));
}

function writePackage(stage: Stage, index: number): string {
  const folder = `${stage.root}/packages/${index}`;
  stage.write(`${folder}/package.json`, { name: `plugin-${index}`, version: '1.0.0', type: 'module' });
  return stage.write(`${folder}/index.js`, pluginSource(`tool_${index}`));
}

function addInstalled(stage: Stage, count: number): Promise<unknown> {
  return inTurn(count, (index) => stage.run('plugins', 'install', path.dirname(writePackage(stage, index)), '--yes'));
}

function addLocal(stage: Stage, count: number): void {
  stage.write(`${stage.home}/.claw/settings.json`, { plugins: times(count, (index) => writePackage(stage, index)) });
}

async function addFromMarketplace(stage: Stage, count: number): Promise<void> {
  const shop = `${stage.root}/shop`;
  const names = times(count, (index) => path.basename(writeClaudePlugin(stage, shop, index)));
  const plugins = names.map((name) => ({ name, source: name }));
  stage.write(`${shop}/.claude-plugin/marketplace.json`, { name: 'shop', plugins });
  stage.write(`${stage.home}/.claw/settings.json`, { enabledPlugins: byPluginId(count, () => true) });
  await stage.run('plugins', 'marketplace', 'add', shop);
  await stage.run('plugins', 'install', '--yes');
}

function addToClaudeCode(stage: Stage, count: number): void {
  const folder = `${stage.home}/.claude/plugins`;
  const record = (index: number): object[] => [
    { installPath: writeClaudePlugin(stage, `${folder}/cache/shop`, index) },
  ];
  stage.write(`${folder}/installed_plugins.json`, { version: 2, plugins: byPluginId(count, record) });
  stage.write(`${stage.home}/.claude/settings.json`, { enabledPlugins: byPluginId(count, () => true) });
}

function startWith(title: string, add: (stage: Stage, count: number) => unknown): SizedWorkload {
  return {
    title,
    async measure(stage, share) {
      await add(stage, PLUGINS * share);
      // An install fills the code cache with what it runs, and not with what a prompt runs.
      fs.rmSync(path.join(stage.home, '.claw/cache/code'), { recursive: true, force: true });
      await using bare = await openStage();
      const msOfRun = async (on: Stage): Promise<number> => (await on.prompt([], { sandbox: true })).ms;
      // Each run is compared with one just before it, which met the same load on the machine.
      const ratios = await inTurn(STARTS, async () => {
        const without = await msOfRun(bare);
        return (await msOfRun(stage)) / without;
      });
      return { '% added to a run of one reply': (median(ratios) - 1) * 100 };
    },
  };
}

async function callsAndReloads(stage: Stage, share: number): Promise<Figures> {
  const file = stage.write(`${stage.root}/probe.mjs`, pluginSource('probe'));
  stage.write(`${stage.home}/.claw/settings.json`, { plugins: [file] });
  await using open = new AsyncDisposableStack();
  const { host } = open.adopt(await createClawSession(stage), (session) => session.close());
  async function call(expected: string): Promise<void> {
    const result = JSON.stringify(await host.tools.call('probe', {}, new AbortController().signal));
    assert(result.includes(expected), `The plugin answered ${result}`);
  }
  async function reload(index: number): Promise<void> {
    stage.write(file, pluginSource('probe', `() => 'version ${index}'`));
    await host.plugins.reload();
    await call(`version ${index}`);
  }
  async function holdings(): Promise<{ processes: number; heapMb: number }> {
    await sleep(1000);
    globalThis.gc?.();
    const processes = descendantsOf(process.pid).filter((pid) => commandLineOf(pid).includes('plugin-process'));
    assert(processes.length > 0, "The plugin's process was not found.");
    return { processes: processes.length, heapMb: process.memoryUsage().heapUsed / 2 ** 20 };
  }

  const delays = await inTurn(CALLS * share, () => msOf(() => call('pong')));
  await reload(-1);
  const before = await holdings();
  await inTurn(RELOADS * share, reload);
  const after = await holdings();
  return {
    'ms for the first call': delays[0] ?? Number.NaN,
    'ms for a later call': median(delays),
    'processes added by the reloads': after.processes - before.processes,
    'MB of heap added by the reloads': after.heapMb - before.heapMb,
  };
}

export const plugins: Benchmark = atTwoSizes('Plugins', {
  installed: startWith('50 installed plugins', addInstalled),
  local: startWith('50 plugins in local files', addLocal),
  marketplace: startWith("50 of Claude Code's, from a marketplace", addFromMarketplace),
  claude: startWith("50 of Claude Code's, from its own folder", addToClaudeCode),
  calls: { title: '1,000 calls and 20 reloads', measure: callsAndReloads },
});
