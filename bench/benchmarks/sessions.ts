// Measures whole runs of claw: in a project with a full set-up, and with long or many conversations.
import assert from 'node:assert';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KEYS } from '../../test/support/virtual-terminal.ts';
import { atTwoSizes, type Benchmark } from '../harness/benchmark.ts';
import { MCP_SERVER, pluginSource } from '../harness/extensions.ts';
import { logOf, repeatTurn, writeLog } from '../harness/logs.ts';
import { after, delaysOf, expectNoFailedCall, LAST_REPLY } from '../harness/model.ts';
import { inTurn, mean, median, times } from '../harness/numbers.ts';
import type { Stage } from '../harness/stage.ts';
import type { Figures } from '../harness/table.ts';
import { CLAW_IS_READY, launch, msToShow } from '../harness/terminal.ts';

async function msToRequest(stage: Stage, { resume = false } = {}): Promise<number> {
  const runs = await inTurn(5, () => stage.prompt([], { resume, sandbox: true }));
  return median(runs.map((run) => run.msToRequest));
}

async function fullSetUp(stage: Stage, share: number): Promise<Figures> {
  const some = <T>(count: number, make: (index: number) => T): T[] => times(count * share, make);
  const prose = 'Keep functions short, and name things for what they do.\n'.repeat(30);
  stage.write('CLAUDE.md', prose);
  some(10, (n) => stage.write(`.claude/rules/rule-${n}.md`, prose));
  some(20, (n) => stage.write(`.claude/skills/skill-${n}/SKILL.md`, `---\ndescription: Does job ${n}.\n---\n${prose}`));
  some(10, (n) => stage.write(`.claude/commands/command-${n}.md`, prose));
  const hooks = { PostToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command: 'true' }] }] };
  stage.write('.claude/settings.json', { permissions: { allow: some(100, (n) => `Bash(task-${n} *)`) }, hooks });
  const plugins = some(10, (n) => stage.write(`tools/${n}.ts`, pluginSource(`tool_${n}`)));
  stage.write('plugins.config.ts', `export default ${JSON.stringify({ plugins })};`);
  stage.write('.mcp.json', { mcpServers: Object.fromEntries(some(3, (n) => [`server${n}`, MCP_SERVER] as const)) });
  await stage.run('trust', '--yes');
  fs.rmSync(path.join(stage.home, '.claw/cache'), { recursive: true, force: true });
  const cold = await stage.prompt([], { sandbox: true });
  // This reply is slow enough for the servers, the worker and the shell to have started.
  const slow = await stage.prompt([after(3000, LAST_REPLY)], { sandbox: true, sumMemory: true });
  return {
    'ms to the request': await msToRequest(stage),
    'ms with empty caches': cold.msToRequest,
    'peak MB': slow.peakMb,
  };
}

async function largeInput(stage: Stage, share: number): Promise<Figures> {
  await stage.prompt();
  const input = { path: 'large.txt', content: 'A line of text.\n'.repeat(share * 625_000) };
  const { ms, exchanges } = await stage.prompt([[{ tool: 'write_file', input }]]);
  expectNoFailedCall(exchanges);
  return { 'ms in all': ms };
}

async function resume(stage: Stage, share: number): Promise<Figures> {
  const read = stage.call.read(stage.write('notes.txt', 'A line of notes.\n'.repeat(10)));
  await stage.prompt([[read]]);
  repeatTurn(logOf(stage), 5000 * share);
  async function msToDraw(): Promise<number> {
    await using program = launch(stage, { args: ['--continue'] });
    return await msToShow(program, '', CLAW_IS_READY);
  }
  const drawn = median(await inTurn(3, msToDraw));
  return { 'ms to the request': await msToRequest(stage, { resume: true }), 'ms until the terminal is ready': drawn };
}

/** Each result is 20 KB and the window 60,000 tokens, so the history is compacted every few turns. */
async function longTask(stage: Stage, share: number): Promise<Figures> {
  // Each has left the context by the time it is read again, so each read is whole.
  times(100, (n) => stage.write(`large-${n}.txt`, `${'word '.repeat(19)}\n`.repeat(200)));
  stage.write(`${stage.home}/.claw/settings.json`, { contextWindow: 60_000 });
  const steps = times(2000 * share, (n) => [stage.call.read(`large-${n % 100}.txt`)]);
  const { exchanges, peakMb } = await stage.prompt(steps, { sumMemory: true });
  expectNoFailedCall(exchanges);
  assert(stage.read(logOf(stage)).includes('"type":"compaction"'), 'The history was never compacted.');
  return {
    'ms a turn': mean(delaysOf(exchanges)),
    'peak MB': peakMb,
    'ms to resume': await msToRequest(stage, { resume: true }),
  };
}

async function search(stage: Stage, share: number): Promise<Figures> {
  await stage.prompt();
  const folder = path.dirname(logOf(stage));
  writeLog(folder, { turns: 1, replyChars: 100, resultChars: 100, ending: 'xylophone zeppelin' });
  times(3000 * share, () => writeLog(folder, { turns: 10, replyChars: 600, resultChars: 8000 }));
  writeLog(folder, { turns: 3200 * share, replyChars: 600, resultChars: 29_000 });
  writeLog(folder, { turns: 3200 * share, replyChars: 29_000, resultChars: 600 });
  await stage.run('sessions');
  const listed = await stage.run('sessions');
  const found = await stage.run('sessions', 'search', 'xylophone');
  assert(found.stdout.includes('zeppelin'), 'The search found nothing.');

  await using program = launch(stage);
  await program.sees(CLAW_IS_READY);
  program.type('/resume');
  await sleep(500);
  const msToOpen = await msToShow(program, KEYS.enter, /(\d+) of \1 /);
  await sleep(500);
  const word = 'xylophone';
  const echoes = await inTurn(word.length, async (index) => {
    await sleep(100);
    return msToShow(program, word.charAt(index), `› ${word.slice(0, index + 1)}`);
  });
  return {
    'ms to list them': listed.ms,
    'ms to search them': found.ms,
    'ms to open `/resume`': msToOpen,
    'ms to echo a key while it searches': median(echoes),
  };
}

export const sessions: Benchmark = atTwoSizes('Large set-ups and conversations', {
  setup: { title: '10 plugins, 3 MCP servers, 100 rules, 41 Markdown files', measure: fullSetUp },
  input: { title: 'A call with 10 MB of input', measure: largeInput },
  resume: { title: 'Resuming 5,000 turns', measure: resume },
  compact: { title: '2,000 turns of 20 KB, compacted as they go', measure: longTask },
  search: { title: '3,000 conversations, with 500 MB of logs', measure: search },
});
