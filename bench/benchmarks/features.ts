// The workloads of the benchmark `interfaces`. A title gives the full size, and `share` scales it.
import assert from 'node:assert';
import { hash } from 'node:crypto';
import path from 'node:path';
import type { Api } from '../../test/support/vendors/index.ts';
import type { Call } from '../harness/agents.ts';
import type { Client } from '../harness/clients.ts';
import { MCP_SERVER, pluginSource } from '../harness/extensions.ts';
import { REPOSITORY } from '../harness/install.ts';
import { after, delaysOf, expectResult, LAST_REPLY, type Exchange, type Step } from '../harness/model.ts';
import { inTurn, mean, median, times } from '../harness/numbers.ts';
import { source, treeFile, writeRepository, writeTree } from '../harness/projects.ts';
import type { Stage } from '../harness/stage.ts';
import { expectMerged, isolatedAgents, subagentReplies } from '../harness/subagents.ts';
import type { Figures } from '../harness/table.ts';

export const LANGUAGE_SERVERS: string = path.join(REPOSITORY, 'scripts/language-servers');
/** How often a single large call is made. */
const REPEATS = 5;

export interface Conversation extends Pick<Client, 'send'> {
  /** Sends a prompt, to which the model gives these replies. It throws if a call fails. */
  turn(replies: Step[]): Promise<Exchange[]>;
}

type Timing = (conversation: Conversation) => Promise<Figures>;

export interface Feature {
  title: string;
  api?: Api;
  /** Sets the project up before claw starts. */
  prepare(stage: Stage, share: number): Timing | Promise<Timing>;
}

/** Each call is a reply of its own, and the last one's result must have the text. */
function timeCalls(calls: Call[], lastResult: string): Timing {
  return async ({ turn }) => {
    const exchanges = await turn(calls.map((call) => [call]));
    expectResult(exchanges, calls.length - 1, lastResult);
    // Of a few calls, the first would weigh too much, since it loads the feature.
    return { 'ms a call': (calls.length > REPEATS ? mean : median)(delaysOf(exchanges)) };
  };
}

function configure(stage: Stage, settings: object): void {
  stage.write(`${stage.home}/.claw/settings.json`, settings);
}

function patch(files: string[], from: string, to: string): Call {
  const sections = files.map((file) => `*** Update File: ${file}\n@@\n-${from}\n+${to}\n`);
  return { tool: 'apply_patch', input: { input: `*** Begin Patch\n${sections.join('')}*** End Patch` } };
}

function mixedCalls(stage: Stage, share: number): Timing {
  const calls = times(50 * share, (n) => `file-${n}.txt`).flatMap((file) => {
    stage.write(file, 'before\n');
    return [
      stage.call.read(file),
      // A GPT model has only patches.
      stage.api === 'openai-responses' ? patch([file], 'before', 'after') : stage.call.edit(file, 'before', 'after'),
      { tool: 'grep_search', input: { pattern: 'after', path: file } },
      stage.call.bash(`cat ${file}`),
    ];
  });
  return timeCalls(calls, 'after');
}

function longReply(stage: Stage, share: number): Timing {
  const words = times(20_000 * share, (n) => `word${n}${n % 60 === 59 ? '\n\n' : ' '}`);
  return async ({ send }) => {
    const delays = await inTurn(3, (round) => {
      stage.model.play([{ text: [...words, `Reply ${round} ends.`] }]);
      return send('Write it.', `Reply ${round} ends.`);
    });
    return { 'ms to its end': median(delays) };
  };
}

function testLog(stage: Stage, share: number): Timing {
  const line = (n: number): string =>
    n % 5000 === 99 ? `not ok ${n} fails\n  expected: 1\n  actual: 2\n` : `ok ${n} passes\n`;
  stage.write('saved.tap', times(100_000 * share, line).join(''));
  stage.write('test.sh', 'cat saved.tap');
  return timeCalls(
    times(REPEATS, () => stage.call.bash('sh test.sh')),
    'not ok 99 ',
  );
}

function filesAtStepZero(stage: Stage, count: number): string[] {
  const files = times(count, (n) => `src/file-${n}.ts`);
  for (const file of files) stage.write(file, `${'// filler\n'.repeat(200)}step0();\n`);
  return files;
}

function manyEdits(stage: Stage, share: number): Timing {
  const files = filesAtStepZero(stage, 200 * share);
  const calls = times(REPEATS, (step) => {
    const edits = files.map((file) => ({ path: file, old_string: `step${step}`, new_string: `step${step + 1}` }));
    return { tool: 'edit_file', input: { edits } };
  });
  return timeCalls(calls, 'file-0.ts');
}

function largePatch(stage: Stage, share: number): Timing {
  const files = filesAtStepZero(stage, 200 * share);
  return timeCalls(
    times(REPEATS, (step) => patch(files, `step${step}();`, `step${step + 1}();`)),
    'file-0.ts',
  );
}

function symbol(stage: Stage, share: number): Timing {
  const code = (n: number): string =>
    `export function f${n}(a: number): number {\n  const b = a * ${n};\n  return b;\n}\n\n`;
  stage.write('large.ts', times(4000 * share, code).join(''));
  const calls = times(REPEATS, (n) => ({ tool: 'read_file', input: { path: 'large.ts', symbol: `f${n}` } }));
  return timeCalls(calls, `a * ${REPEATS - 1};`);
}

function jobs(_stage: Stage, share: number): Timing {
  const job = { tool: 'bash', input: { command: 'echo ready; sleep 60', wait_for: 'ready' } };
  return timeCalls(
    times(30 * share, () => job),
    'ready',
  );
}

function secrets(stage: Stage, share: number): Timing {
  const secret = (n: number): string => hash('sha256', `${n % (200 * share)}`, 'base64url');
  stage.write('.env', times(200 * share, (n) => `SERVICE_${n}_TOKEN=${secret(n)}\n`).join(''));
  const line = (n: number): string => `request ${n} was sent with ${n % 10 === 0 ? secret(n / 10) : 'no key'}\n`;
  stage.write('requests.log', times(50_000 * share, line).join(''));
  return timeCalls(
    times(REPEATS, () => stage.call.bash('cat requests.log')),
    '[claw-masked:',
  );
}

function variables(stage: Stage, share: number): Timing {
  const definition = (n: number): string => `export SETTING_${n}=value-${n}\nhelper_${n}() { echo "helper ${n}"; }\n`;
  stage.write('env.sh', times(1000 * share, definition).join(''));
  const calls = times(20, (n) => stage.call.bash(`LAST=${n}; echo "$SETTING_7 $(helper_7)"`));
  return async (conversation) => {
    await conversation.turn([[stage.call.bash('source env.sh')]]);
    return timeCalls(calls, 'value-7 helper 7')(conversation);
  };
}

function hooks(stage: Stage, share: number): Timing {
  const hook = (command: string): object[] => [{ matcher: 'Read', hooks: [{ type: 'command', command }] }];
  configure(stage, { hooks: { PreToolUse: hook('true'), PostToolUse: hook(`echo ran >> ${stage.root}/hook.log`) } });
  const calls = times(100 * share, (id) => stage.call.read(stage.write(treeFile(id), source(id, 12))));
  return async (conversation) => {
    const figures = await timeCalls(calls, 'compute(')(conversation);
    assert(stage.read(`${stage.root}/hook.log`).split('\n').length > calls.length, 'The hook missed some calls.');
    return figures;
  };
}

function mcp(stage: Stage, share: number): Timing {
  configure(stage, { mcpServers: { lab: MCP_SERVER }, permissions: { allow: ['mcp__lab'] } });
  const message = source(1, 5000 * share);
  return timeCalls(
    times(REPEATS, () => ({ tool: 'mcp__lab__echo', input: { message } })),
    'value_1_0 ',
  );
}

function hostCalls(stage: Stage, share: number): Timing {
  const run = `(input, { host }) =>
    Array.from({ length: ${1000 * share} }, (_, n) => host.permissions.isHidden('/data/' + n)).length + ' answers'`;
  configure(stage, { plugins: [stage.write(`${stage.root}/probe.mjs`, pluginSource('probe', run))] });
  return timeCalls(
    times(REPEATS, () => ({ tool: 'probe', input: {} })),
    `${1000 * share} answers`,
  );
}

function languageServer(stage: Stage, share: number): Timing {
  stage.env.PATH = `${LANGUAGE_SERVERS}/node_modules/.bin:${stage.env.PATH}`;
  stage.write('tsconfig.json', { compilerOptions: { strict: true } });
  const file = stage.write('total.ts', 'export function total(count0: number): number {\n  return 1;\n}\n');
  const user = (id: number): string => `import { total } from '../total';\nconst compute = Math.max;\ntotal(${id});\n`;
  times(200 * share, (id) => stage.write(treeFile(id), user(id) + source(id, 60)));
  // An edit does not wait for a server that is still busy with the one before, so the model leaves it time.
  const edits = times(3, (step) => after(1000, [stage.call.edit(file, `count${step}`, `count${step + 1}`)]));
  return async ({ turn }) => {
    // The report of an error shows that the server has started, and is at work.
    stage.model.otherwise = (request) =>
      request.prompt().includes('not assignable') ? LAST_REPLY : [stage.call.bash('sleep 0.2')];
    await turn([[stage.call.read(file)], [stage.call.edit(file, 'return 1', "return 'one'")]]);
    return { 'ms an edit': median(delaysOf(await turn(edits))) };
  };
}

function undo(stage: Stage, share: number): Timing {
  writeRepository(stage.cwd, 1000 * share);
  stage.sh('git config user.name bench && git config user.email bench@example.com');
  const start = stage.sh('git rev-parse HEAD');
  const commit = stage.call.bash("sed -i 's/_9 =/_nine =/' pkg*/*.ts && git commit -qam rename");
  return async ({ turn, send }) => {
    const figures = {
      'ms for the command': median(delaysOf(await turn([[commit]]))),
      'ms for `/changes`': await send('/changes', 'Changes of the prompt'),
      'ms for `/undo`': await send('/undo --yes', 'Undo again'),
    };
    assert(stage.sh('git rev-parse HEAD && git status --short') === start, 'The commit was not undone.');
    return figures;
  };
}

function subagents(stage: Stage, share: number): Timing {
  writeRepository(stage.cwd, 2000 * share);
  stage.model.otherwise = subagentReplies(stage, 0);
  return async ({ turn }) => {
    const exchanges = await turn([isolatedAgents(3)]);
    expectMerged(stage, 3);
    return { 'ms for all three': (exchanges.at(-1)?.receivedAt ?? NaN) - (exchanges[0]?.repliedAt ?? NaN) };
  };
}

/** Times a prompt that brings the files of `writeTree` to the model, up to the model's reply. */
function timePrompt(stage: Stage, text: string, expected: string): Timing {
  return async ({ send }) => {
    stage.model.play((request) => (request.prompt().includes(expected) ? LAST_REPLY : 'Something is missing.'));
    return { 'ms to the reply': await send(text, LAST_REPLY) };
  };
}

function mentions(stage: Stage, share: number): Timing {
  const count = 30 * share;
  writeTree(stage.cwd, count, 20);
  return timePrompt(stage, `Compare ${times(count, (id) => `@${treeFile(id)}:2-9`).join(' ')}`, 'value_2_4 ');
}

function review(stage: Stage, share: number): Timing {
  writeRepository(stage.cwd, 200 * share);
  stage.sh("sed -i 's/_9 =/_nine =/' pkg*/*.ts");
  return timePrompt(stage, '/review', treeFile(0));
}

export const FEATURES: Record<string, Feature> = {
  calls: { title: '200 reads, edits, greps and commands', prepare: mixedCalls },
  responses: { title: "The same on OpenAI's Responses API", api: 'openai-responses', prepare: mixedCalls },
  chat: { title: 'The same on Chat Completions', api: 'openai-chat', prepare: mixedCalls },
  gemini: { title: "The same on Gemini's API", api: 'gemini', prepare: mixedCalls },
  reply: { title: 'A reply of 20,000 deltas', prepare: longReply },
  'reply-responses': { title: "That reply on OpenAI's Responses API", api: 'openai-responses', prepare: longReply },
  'reply-gemini': { title: "That reply on Gemini's API", api: 'gemini', prepare: longReply },
  edits: { title: 'One edit of 200 files', prepare: manyEdits },
  patch: { title: 'One patch of 200 files', api: 'openai-responses', prepare: largePatch },
  symbol: { title: 'Reading a symbol in 20,000 lines', prepare: symbol },
  log: { title: 'Folding a test log of 100,000 lines', prepare: testLog },
  secrets: { title: 'Masking 200 secrets in 50,000 lines', prepare: secrets },
  variables: { title: 'A shell with 1,000 variables and functions', prepare: variables },
  jobs: { title: '30 jobs, each started and waited for', prepare: jobs },
  hooks: { title: '100 reads, with two hooks each', prepare: hooks },
  mcp: { title: 'An MCP call with 250 KB each way', prepare: mcp },
  plugin: { title: 'A plugin that calls the host 1,000 times', prepare: hostCalls },
  lsp: { title: 'A language server, and 200 files that import the edited one', prepare: languageServer },
  undo: { title: 'A command that changes and commits 1,000 files', prepare: undo },
  subagents: { title: 'Three isolated subagents in 2,000 files', prepare: subagents },
  mentions: { title: 'A prompt that mentions 30 files', prepare: mentions },
  review: { title: '`/review` of 200 changed files', prepare: review },
};
