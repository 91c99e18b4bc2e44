// What a client can ask of a session, what is kept when claw has exited, and logging in.
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { lastSent } from '../support/chat.ts';
import { openEditor } from '../support/editor.ts';
import { CLAW, openStage, type Stage } from '../support/stage.ts';
import { startVendor } from '../support/vendors/index.ts';
import { runInTerminal } from '../support/virtual-terminal.ts';

const AUTH_REQUIRED = { code: -32_000 };
const write = (path: string) => [{ tool: 'write_file', input: { path, content: 'new\n' } }];
const records = (stage: Stage) => fs.globSync(`${stage.home}/.claw/projects/*/acp/*`);
const logs = (stage: Stage) => fs.globSync(`${stage.home}/.claw/projects/*/sessions/*.jsonl`);

/** Opens a session in a new claw. */
async function reopen(stage: Stage, sessionId: string, method: 'session/load' | 'session/resume' = 'session/resume') {
  const editor = await openEditor(stage);
  return { ...editor, ...(await editor.agent.request(method, { sessionId, cwd: stage.cwd, mcpServers: [] })) };
}

describe('reopening', () => {
  test('a session with no prompt comes back, but not one whose log is gone', async () => {
    const stage = await openStage();
    const first = await openEditor(stage);
    const { sessionId } = await first.start();
    await first.agent.request('session/close', { sessionId });
    const second = await reopen(stage, sessionId, 'session/load');
    expect(logs(stage)).toEqual([]);
    await second.prompt(sessionId, 'go');
    await second.quit();
    expect(logs(stage)).toEqual([expect.stringContaining(sessionId)]);
    expect(records(stage)).toEqual([]);
    fs.rmSync(logs(stage)[0]!);
    const again = first.agent.request('session/resume', { sessionId, cwd: stage.cwd });
    await expect(again).rejects.toMatchObject({ code: -32_002, data: { sessionId } });
  });

  test('old sessions with no prompt are forgotten, and the choices of the others are not', async () => {
    const stage = await openStage();
    const editor = await openEditor(stage);
    const [used] = await Promise.all([editor.start(), editor.start()]);
    await editor.agent.request('session/set_mode', { sessionId: used.sessionId, modeId: 'plan' });
    await editor.prompt(used.sessionId, 'go');
    for (const file of records(stage)) fs.utimesSync(file, 0, 0);
    const { sessionId } = await editor.start();
    expect(
      records(stage)
        .map((file) => /([^/]+)\.json$/.exec(file)![1])
        .sort(),
    ).toEqual([used.sessionId, sessionId].sort());
  });

  test('what a command chose is kept, and a plan leads back to the mode before it', async () => {
    const stage = await openStage();
    const first = await openEditor(stage);
    const { sessionId } = await first.start();
    for (const mode of ['prompt', 'read-only']) await first.prompt(sessionId, `/permissions ${mode}`);
    await first.quit();
    const second = await reopen(stage, sessionId);
    expect(second.modes!.currentModeId).toBe('read-only');
    stage.model.play([{ tool: 'ExitPlanMode', input: { plan: 'Write it.' } }]);
    second.answers.push('allow_once');
    await second.prompt(sessionId, 'plan it');
    await second.quit();
    expect((await reopen(stage, sessionId)).modes!.currentModeId).toBe('prompt');
  });

  test('after /clear a resume goes on in the new conversation, and a load shows the one that it names', async () => {
    const stage = await openStage();
    const first = await openEditor(stage);
    const { sessionId } = await first.start();
    for (const text of ['before', '/clear']) await first.prompt(sessionId, text);
    await first.quit();
    const resumed = await reopen(stage, sessionId);
    await resumed.prompt(sessionId, 'after');
    expect(stage.model.requests.at(-1)!.body.messages.filter(({ role }) => role === 'assistant')).toEqual([]);
    expect((await reopen(stage, sessionId, 'session/load')).said('user_message_chunk')).toBe('before');
  });

  test('a list with no cwd has the sessions of every project, each with its folder', async () => {
    const stage = await openStage();
    const other = stage.write('../other/a', '').slice(0, -'/a'.length);
    const editor = await openEditor(stage);
    for (const cwd of [stage.cwd, other]) await editor.prompt((await editor.start({ cwd })).sessionId, 'go');
    const folders = async (filter: object) =>
      (await editor.agent.request('session/list', filter)).sessions.map(({ cwd }) => cwd);
    expect(await folders({})).toEqual([other, stage.cwd]);
    expect(await folders({ cwd: other })).toEqual([other]);
  });

  test('a long list comes in pages', async () => {
    const stage = await openStage();
    const editor = await openEditor(stage);
    const { sessionId } = await editor.start();
    await editor.prompt(sessionId, 'go');
    const [log = ''] = logs(stage);
    for (const id of Array.from({ length: 204 }, () => crypto.randomUUID())) {
      stage.write(log.replace(sessionId, id), stage.read(log).replaceAll(sessionId, id));
    }
    const list = (cursor?: string | null) => editor.agent.request('session/list', { cwd: stage.cwd, cursor });
    const first = await list();
    const last = await list(first.nextCursor);
    expect(new Set([...first.sessions, ...last.sessions].map((each) => each.sessionId)).size).toBe(205);
    expect(last.nextCursor).toBeUndefined();
    await expect(list('nope')).rejects.toThrow('nextCursor');
  });
});

test("takes Claude Code's names for the modes, and with dontAsk refuses what would ask", async () => {
  const stage = await openStage();
  const editor = await openEditor(stage);
  const { sessionId } = await editor.start();
  const modes = {
    plan: 'read-only',
    acceptEdits: 'workspace-write',
    default: 'prompt',
    bypassPermissions: 'allow',
    dontAsk: 'dontAsk',
  };
  for (const [value, currentValue] of Object.entries(modes)) {
    const answer = await editor.agent.request('session/set_config_option', { sessionId, configId: 'mode', value });
    expect(answer.configOptions[0]).toMatchObject({ currentValue });
  }
  stage.model.play(write('a.txt'));
  await editor.prompt(sessionId, 'go');
  expect(lastSent(stage)).toContain('dontAsk mode refuses');
  expect([editor.questions, stage.exists('a.txt')]).toEqual([[], false]);
});

test("offers Claude's models by alias and with their provider, and answers with the name that was chosen", async () => {
  const stage = await openStage();
  // Only the Claude API has these names. Nothing is sent to it, and the proxy would catch anything that was.
  delete stage.env.ANTHROPIC_BASE_URL;
  stage.env.HTTPS_PROXY = stage.model.url;
  const editor = await openEditor(stage);
  const { sessionId, configOptions } = await editor.start();
  const choose = (value: string) =>
    editor.agent.request('session/set_config_option', { sessionId, configId: 'model', value });
  for (const value of ['haiku', 'anthropic/claude-haiku-5-5']) {
    expect(configOptions![1].options).toContainEqual({ value, name: value, description: 'claude-haiku-5-5' });
    expect((await choose(value)).configOptions[1]).toMatchObject({ currentValue: value });
  }
  await expect(choose('gpt-5.5')).rejects.toMatchObject({
    code: -32_602,
    message: expect.stringContaining('provider/model'),
  });
});

test("takes the protocol's system prompt, and refuses options that it cannot follow", async () => {
  const stage = await openStage();
  const editor = await openEditor(stage, ['--append-system-prompt', 'From the flag.']);
  const content = [{ type: 'text' as const, text: 'From the client.' }];
  await editor.prompt((await editor.start({ systemPrompt: { mode: 'append', content } })).sessionId, 'go');
  expect(JSON.stringify(stage.model.requests[0]!.body.system)).toMatch(/From the flag.*From the client/);
  await expect(editor.start({ systemPrompt: { mode: '_other', content } })).rejects.toThrow('systemPrompt.mode');
  await expect(editor.start({ _meta: { claudeCode: { options: { maxTurns: 0 } } } })).rejects.toThrow('maxTurns');
});

describe('live output', () => {
  /** The second line is printed only once the client has the first. */
  async function updatesOfCommand(capabilities: object) {
    const stage = await openStage();
    const editor = await openEditor(stage, [], capabilities);
    const command = 'for n in 1 2; do echo line$n; until [ -e seen$n ]; do sleep 0.02; done; done';
    stage.model.play([{ tool: 'bash', input: { command } }]);
    const turn = editor.prompt((await editor.start()).sessionId, 'go');
    for (const n of [1, 2]) {
      await expect.poll(() => JSON.stringify(editor.of('tool_call_update')), { timeout: 20_000 }).toContain(`line${n}`);
      stage.write(`seen${n}`, '');
    }
    await turn;
    return editor.of('tool_call_update');
  }
  const shown = ({ content = [] }) => content.map((part) => part.content.text).join('');

  test('a client that appends gets each line once', async () => {
    const updates = await updatesOfCommand({});
    expect(updates.map(({ _meta: meta }) => meta?.terminal_output_delta.data ?? '').join('')).toBe('line1\nline2\n');
    expect(
      updates
        .map(shown)
        .join('')
        .match(/line\d/g),
    ).toEqual(['line1', 'line2']);
    expect(updates.at(-1)).toMatchObject({ status: 'completed', rawOutput: 'line1\nline2' });
  });

  test('an editor that redraws gets all of it so far', async () => {
    const updates = await updatesOfCommand({ _meta: { terminal_output: true } });
    const live = updates.filter(({ status }) => status === 'in_progress').map(shown);
    expect(live).toEqual(['```\nline1\n```', '```\nline1\nline2\n```']);
  });
});

describe('logging in', () => {
  /** A home with no key at all, whose model is on a scripted server. No local server is looked for at its usual port. */
  async function openKeyless() {
    const stage = await openStage();
    const vendor = await startVendor('openai-chat', { key: 'right-key' });
    onTestFinished(vendor.close);
    for (const name of ['ANTHROPIC_API_KEY', 'ANTHROPIC_BASE_URL']) delete stage.env[name];
    const guarded = { baseUrl: vendor.baseUrl, apiKeyEnv: 'UNSET_KEY' };
    const local = Object.fromEntries(['ollama', 'llamacpp', 'lmstudio', 'vllm'].map((name) => [name, guarded]));
    const providers = { ...local, lab: { ...guarded, api: 'openai-chat' } };
    stage.write(`${stage.home}/.claw/settings.json`, { providers });
    return stage;
  }
  const FLAGS = ['--model', 'lab/m'];

  test("a session asks for a login, which the editor's terminal gives", async () => {
    const stage = await openKeyless();
    const editor = await openEditor(stage, FLAGS, { auth: { terminal: true } });
    const [login, key] = editor.authMethods!;
    const authenticate = () => editor.agent.request('authenticate', { methodId: key!.id });
    expect(login).toMatchObject({ type: 'terminal' });
    const needed = { ...AUTH_REQUIRED, message: expect.stringContaining('claw login lab') };
    await expect(editor.start()).rejects.toMatchObject(needed);
    await expect(authenticate()).rejects.toMatchObject(needed);

    const terminal = runInTerminal(CLAW, ['acp', ...FLAGS, ...login.args], stage);
    await terminal.sees('API key for lab');
    terminal.type('right-key\r');
    expect(await terminal.exited).toBe(0);
    await authenticate();
    const { sessionId } = await editor.start();
    expect(await editor.prompt(sessionId, 'go')).toMatchObject({ stopReason: 'end_turn' });

    await stage.claw(['logout', 'lab']);
    await expect(editor.prompt(sessionId, 'go')).rejects.toMatchObject(needed);
    await expect(editor.prompt(sessionId, '/model a b c --nope')).rejects.not.toMatchObject(AUTH_REQUIRED);
  });

  test("with another provider's key a session opens, so that the client can choose its model", async () => {
    const stage = await openKeyless();
    await stage.claw(['login', 'vllm'], { input: 'right-key' });
    const editor = await openEditor(stage, FLAGS);
    expect(editor.authMethods).toEqual([expect.not.objectContaining({ type: 'terminal' })]);
    await editor.agent.request('authenticate', { methodId: editor.authMethods![0]!.id });
    await expect(editor.agent.request('authenticate', { methodId: 'nope' })).rejects.toThrow('Use one of');
    const { sessionId, configOptions } = await editor.start();
    expect(configOptions![1]).toMatchObject({ options: expect.arrayContaining([{ value: 'vllm/m', name: 'vllm/m' }]) });
    await editor.agent.request('session/set_config_option', { sessionId, configId: 'model', value: 'vllm/m' });
    expect(await editor.prompt(sessionId, 'go')).toMatchObject({ stopReason: 'end_turn' });
  });

  test('an older editor is given the whole command', async () => {
    const stage = await openKeyless();
    const editor = await openEditor(stage, FLAGS, { _meta: { 'terminal-auth': true } });
    const { _meta: meta } = editor.authMethods![0]!;
    const { command, args } = meta!['terminal-auth'];
    const terminal = runInTerminal(command, args, stage);
    await terminal.sees('API key for lab');
    terminal.type('right-key\r');
    expect(await terminal.exited).toBe(0);
  });
});
