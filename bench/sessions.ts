// Measures whole runs: a project with a full set-up, large conversations, and one turn through each interface.
// Usage: node bench/sessions.ts [part of a workload's name] [openai-responses | openai-chat | gemini]
import fs from 'node:fs';
import path from 'node:path';
import { Readable, Writable } from 'node:stream';
import * as acp from '@agentclientprotocol/sdk';
import { createSession } from 'claw-code';
import type { JsonObject } from '../src/sdk/index.ts';
import { APIS } from '../test/support/vendors/index.ts';
import { runInTerminal } from '../test/support/virtual-terminal.ts';
import { CLAW, median, withPlace, type Place } from './sessions/place.ts';
import { prompt } from './terminal/probes.ts';

const read = (file: string) => ({ tool: 'read_file', input: { path: file } });
const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** At full size: 10 memory files, 20 skills, 10 commands, 100 rules, 10 plugins, a hook and 3 MCP servers. */
async function furnish(place: Place, share: number): Promise<void> {
  const some = (count: number, make: (index: number) => unknown) => times(Math.ceil(count * share), make);
  const prose = 'Keep functions short, and name things for what they do.\n'.repeat(30);
  const server = path.resolve(
    import.meta.dirname,
    '../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
  );
  place.write('CLAUDE.md', prose);
  some(10, (n) => place.write(`.claude/rules/rule-${n}.md`, prose));
  some(20, (n) => place.write(`.claude/skills/skill-${n}/SKILL.md`, `---\ndescription: Does job ${n}.\n---\n${prose}`));
  some(10, (n) => place.write(`.claude/commands/command-${n}.md`, prose));
  const hooks = { PostToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command: 'true' }] }] };
  place.write(
    '.claude/settings.json',
    JSON.stringify({ permissions: { allow: some(100, (n) => `Bash(task-${n} *)`) }, hooks }),
  );
  const plugins = some(10, (n) => {
    const tool = `{ name: 'tool_${n}', description: 'A tool.', inputSchema: { type: 'object' }, requiredPermission: 'read-only', run: () => 'ok' }`;
    place.write(`tools/${n}.ts`, `export default { name: 'plugin-${n}', tools: [${tool}] };`);
    return `./tools/${n}.ts`;
  });
  place.write('plugins.config.ts', `export default ${JSON.stringify({ plugins })};`);
  const servers = some(3, (n) => [`server${n}`, { command: process.execPath, args: [server] }]) as [string, object][];
  place.write('.mcp.json', JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  await place.run(['trust', '--yes']);
}

async function starts(place: Place) {
  fs.rmSync(path.join(place.env.HOME, '.claw/cache'), { recursive: true, force: true });
  const cold = await place.run(['-p', 'Hello']);
  const warm = [];
  for (let round = 0; round < 7; round++) warm.push(await place.run(['-p', 'Hello']));
  // This reply is slow enough for the servers, the worker and the shell to have started.
  place.play(() => new Promise((resolve) => setTimeout(resolve, 3000, 'Done.')));
  return {
    'cold: ms to first request': cold.msToRequest,
    'ms to first request': median(warm.map((run) => run.msToRequest)),
    'ms in all': median(warm.map((run) => run.ms)),
    'MB, all processes': (await place.run(['-p', 'Hello'], { watchMemory: true })).peakMb,
  };
}

async function streamedInput(place: Place, share: number) {
  await place.run(['-p', 'Hello']);
  place.play([
    { tool: 'write_file', input: { path: 'large.txt', content: 'A line of text.\n'.repeat(share * 625_000) } },
  ]);
  const { ms, peakMb } = await place.run(['-p', 'Write it.'], { watchMemory: true });
  return { ms, 'MB, all processes': peakMb };
}

async function resume(place: Place, share: number) {
  place.write('notes.txt', 'A line of notes.\n'.repeat(10));
  place.play([read('notes.txt')]);
  await place.run(['-p', 'Read it.']);
  place.repeatTurn(5000 * share);
  await place.run(['-p', 'Hello', '--continue']);
  const { msToRequest, peakMb } = await place.run(['-p', 'Hello', '--continue'], { watchMemory: true });
  return { 'ms to first request': msToRequest, 'MB, all processes': peakMb };
}

async function listing(place: Place, share: number) {
  await place.run(['-p', 'Hello']);
  const log = place.log();
  times(2000 * share, (n) => fs.copyFileSync(log, path.join(path.dirname(log), `${n}.jsonl`)));
  await place.run(['sessions']);
  return {
    ms: (await place.run(['sessions'])).ms,
    '--continue: ms to first request': (await place.run(['-p', 'Hello', '--continue'])).msToRequest,
  };
}

/** Each result is 20 KB and the window 60,000 tokens, so the history is compacted every few turns. */
async function longTask(place: Place, share: number) {
  // Each has left the context by the time it is read again, so each read is whole.
  for (const file of times(100, (n) => `large-${n}.txt`)) place.write(file, `${'word '.repeat(19)}\n`.repeat(200));
  place.write('../home/.claw/settings.json', JSON.stringify({ contextWindow: 60_000 }));
  place.play(...times(2000 * share, (n) => [read(`large-${n % 100}.txt`)]));
  const { ms, peakMb } = await place.run(['-p', 'Read it again and again.'], { watchMemory: true });
  const compactions = fs.readFileSync(place.log(), 'utf8').split('"type":"compaction"').length - 1;
  const resumed = await place.run(['-p', 'Hello', '--continue']);
  return {
    'ms a turn': ms / (2000 * share),
    compactions,
    'MB, all processes': peakMb,
    'ms to resume': resumed.msToRequest,
  };
}

const INTERFACES: Record<string, (place: Place) => Promise<unknown>> = {
  headless: (place) => place.run(['-p', 'Go.']),
  async terminal({ cwd, env }) {
    const program = runInTerminal(CLAW, [], { cwd, env, columns: 100, rows: 40 });
    await program.sees('context ');
    await prompt(program, 'All over.').finally(() => program.kill('SIGTERM'));
  },
  async ACP(place) {
    const server = place.spawn(['acp']);
    const { agent } = acp
      .client()
      .connect(acp.ndJsonStream(Writable.toWeb(server.stdin), Readable.toWeb(server.stdout)));
    await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION });
    const { sessionId } = await agent.request('session/new', { cwd: place.cwd, mcpServers: [] });
    await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'Go.' }] });
    server.stdin.end();
  },
  async library({ cwd, env }) {
    const session = await createSession({ cwd, env });
    await Array.fromAsync(session.prompt('Go.'));
    await session.close();
  },
};

/** `prepare` sets a turn up, and returns its calls. Each is a reply of its own. */
function throughEachInterface(prepare: (place: Place, share: number) => { tool: string; input: JsonObject }[]) {
  return async (place: Place, share: number) => {
    const figures: Record<string, number> = {};
    for (const [name, use] of Object.entries(INTERFACES)) {
      const rounds = [];
      for (let round = 0; round < 4; round++) {
        const calls = prepare(place, share);
        place.play(...calls.map((call) => [call]), 'All over.');
        await use(place);
        rounds.push(place.msBetweenRequests() / calls.length);
      }
      figures[`${name}: ms a call`] = median(rounds.slice(1));
    }
    return figures;
  };
}

/** It reads, edits, searches and runs a command, once for each of its files. */
function manyCalls(place: Place, share: number) {
  return times(50 * share, (n) => `file-${n}.txt`).flatMap((file) => {
    place.write(file, 'before\n');
    return [
      read(file),
      { tool: 'edit_file', input: { path: file, old_string: 'before', new_string: 'after' } },
      { tool: 'grep_search', input: { pattern: 'after', path: file } },
      { tool: 'bash', input: { command: `cat ${file}` } },
    ];
  });
}

function testLogs(place: Place, share: number) {
  const line = (n: number) =>
    n % 5000 === 99 ? `not ok ${n} fails\n  expected: 1\n  actual: 2\n` : `ok ${n} passes\n`;
  place.write('saved.tap', times(100_000 * share, line).join(''));
  place.write('test.sh', 'cat saved.tap');
  return times(5, () => ({ tool: 'bash', input: { command: 'sh test.sh' } }));
}

function manyEdits(place: Place, share: number) {
  const files = times(200 * share, (n) => `src/file-${n}.ts`);
  for (const file of files) place.write(file, `${'// filler\n'.repeat(200)}step0();\n`);
  return times(5, (step) => ({
    tool: 'edit_file',
    input: { edits: files.map((file) => ({ path: file, old_string: `step${step}`, new_string: `step${step + 1}` })) },
  }));
}

function largePatches(place: Place, share: number) {
  const files = times(200 * share, (n) => `src/file-${n}.ts`);
  for (const file of files) place.write(file, `${'// filler\n'.repeat(200)}step0();\n`);
  return times(5, (step) => {
    const sections = files.map((file) => `*** Update File: ${file}\n@@\n-step${step}();\n+step${step + 1}();\n`);
    return { tool: 'apply_patch', input: { input: `*** Begin Patch\n${sections.join('')}*** End Patch` } };
  });
}

function symbols(place: Place, share: number) {
  const source = (n: number) => `export function f${n}(a: number): number {\n  const b = a * ${n};\n  return b;\n}\n\n`;
  place.write('large.ts', times(4000 * share, source).join(''));
  return times(5, (n) => ({ tool: 'read_file', input: { path: 'large.ts', symbol: `f${n}` } }));
}

function jobs(_place: Place, share: number) {
  return times(30 * share, () => ({ tool: 'bash', input: { command: 'echo ready; sleep 9', wait_for: 'ready' } }));
}

const WORKLOADS: Record<string, (place: Place, share: number) => Promise<Record<string, number>>> = {
  'a full set-up': (place, share) => furnish(place, share).then(() => starts(place)),
  '10 MB of tool input': streamedInput,
  'resume 5,000 turns': resume,
  'list 2,000 sessions': listing,
  'a task of 2,000 turns': longTask,
  'a turn of 200 calls': throughEachInterface(manyCalls),
  'a test log of 100,000 lines': throughEachInterface(testLogs),
  'an edit of 200 files': throughEachInterface(manyEdits),
  'a patch of 200 files': throughEachInterface(largePatches),
  'a symbol in 20,000 lines': throughEachInterface(symbols),
  '30 jobs, each waited for': throughEachInterface(jobs),
};

const api = APIS.find((name) => name === process.argv[3]);
const rows: Record<string, Record<string, number>> = {};
for (const [title, measure] of Object.entries(WORKLOADS).filter(([name]) => name.includes(process.argv[2] ?? ''))) {
  for (const [column, share] of Object.entries({ 'a tenth': 0.1, 'full size': 1 })) {
    for (const [figure, value] of Object.entries(await withPlace((place) => measure(place, share), api))) {
      (rows[`${title}, ${figure}`] ??= {})[column] = Number(value.toFixed(1));
    }
  }
}
console.table(rows);
