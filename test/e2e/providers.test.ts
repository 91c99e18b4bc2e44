import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { serve, serveChat } from '../host/model/support.ts';
import { lastSent, openChat, startChat } from '../support/chat.ts';
import { openSession, runTurn } from '../support/session.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

const KEY = 'a-key-of-some-length-4711';

/** No key and no gateway. Each local server's address is a port of the test's own, where nothing answers. */
async function newcomer() {
  const stage = await openStage();
  const silent = await serve((response) => response.writeHead(404).end());
  delete stage.env.ANTHROPIC_API_KEY;
  delete stage.env.ANTHROPIC_BASE_URL;
  for (const name of ['OLLAMA_HOST', 'LLAMACPP_BASE_URL', 'LMSTUDIO_BASE_URL', 'VLLM_BASE_URL'])
    stage.env[name] = silent.url;
  return { ...stage, savedModel: () => JSON.parse(stage.read(`${stage.home}/.claw/settings.json`)).model };
}

/** A second name for the stage's scripted model, with a key of its own. */
function addLab(stage, settings = {}) {
  const lab = { api: 'anthropic', baseUrl: stage.model.url, apiKeyEnv: 'LAB_KEY', models: ['one', 'two'] };
  stage.write(`${stage.home}/.claw/settings.json`, { providers: { lab }, ...settings });
}

describe('a first run with no key', () => {
  it('offers a local server that answers, runs the waiting prompt on it, and starts with it next time', async () => {
    const stage = await newcomer();
    const server = await serveChat({ '/v1/models': { data: [{ id: 'small', meta: { n_ctx: 32_768 } }] } });
    stage.env.LLAMACPP_BASE_URL = server.url;
    const chat = startChat(stage, { args: ['say hello'] });
    await chat.asks('claw has no key for claude-opus-5-6');
    expect(chat.screen()).toMatch(/❯ llamacpp +answers at 127\.0\.0\.1/);
    expect(chat.screen()).not.toContain('ollama');
    chat.type(KEYS.enter);
    await chat.settles('Done.');
    expect(stage.savedModel()).toBe('llamacpp/small');
    expect((await stage.claw(['-p', 'Again.'])).stdout).toBe('Done.');
  });

  it('takes a key without showing it, and then a model', async () => {
    const stage = await newcomer();
    addLab(stage);
    const chat = startChat(stage);
    await chat.asks('Which provider?');
    chat.send('lab');
    await chat.asks('API key for lab');
    chat.type(KEY);
    await chat.sees('•'.repeat(KEY.length));
    chat.type(KEYS.enter);
    await chat.asks('Which model?');
    expect(chat.screen()).toContain('window unknown · price unknown');
    chat.send('two');
    await chat.settles('claw now uses lab/two');
    chat.send('Hello');
    await chat.settles('Done.');
    expect(stage.model.requests[0]).toMatchObject({ body: { model: 'two' }, headers: { 'x-api-key': KEY } });
    expect(chat.output()).not.toContain(KEY);
    const holders = fs.globSync(`${stage.home}/.claw/**/*.json*`).filter((file) => stage.read(file).includes(KEY));
    expect(holders).toEqual([`${stage.home}/.claw/credentials.lab.json`]);
  });

  it('asks for the key of a server that refuses to list its models without one', async () => {
    const stage = await newcomer();
    stage.env.OPENAI_BASE_URL = (await serve((response) => response.writeHead(401).end())).url;
    const chat = startChat(stage, { args: ['--model', 'openai/gpt-5.5'] });
    await chat.sees('context ');
    chat.send('/login');
    await chat.asks('Which provider?');
    expect(chat.screen()).toMatch(/❯ openai +enter a key/);
  });

  it('says what else to do when the offer is dismissed', async () => {
    const chat = startChat(await newcomer());
    await chat.asks('Which provider?');
    chat.type(KEYS.escape);
    await chat.settles('claw demo');
    expect(chat.text()).toContain('Set ANTHROPIC_API_KEY');
  });
});

it('/model searches the models of the providers that have a key', async () => {
  const stage = await newcomer();
  const chat = await openChat(stage, {
    args: ['--model', 'openai/gpt-5.5'],
    env: { OPENAI_API_KEY: KEY, GEMINI_API_KEY: KEY },
  });
  chat.send('/model');
  await chat.asks('Which model?');
  expect(chat.screen()).toMatch(/openai\/gpt-5\.5 +current · 272K tokens · \$5\/\$30/);
  chat.type('claude');
  await chat.sees('Nothing matches');
  chat.send(`${'\x7f'.repeat(6)}gemini-2.5-pro`);
  await chat.settles('This session now uses google/gemini-2.5-pro');
});

it.each(['workspace-write', 'danger-full-access'])(
  'in %s, commands have a key only until claw uses it',
  async (mode) => {
    const stage = await openStage();
    stage.write(`${stage.home}/.claw/settings.json`, {
      providers: { groq: { api: 'anthropic', baseUrl: stage.model.url } },
    });
    const chat = await openChat(stage, {
      args: ['--permission-mode', mode],
      env: { GROQ_API_KEY: KEY, COPY: `Bearer ${KEY}` },
    });
    const count = [
      { tool: 'bash', input: { command: `echo "found $(cat /proc/{$$,$PPID}/environ | grep -zc 4711)"` } },
    ];
    stage.model.play(count, 'First.', count, 'Second.');
    chat.send('Look.');
    await chat.settles('First.');
    expect(lastSent(stage)).toContain('found 4');
    chat.send('/model groq/one');
    await chat.settles('now uses groq/one');
    chat.send('Look again.');
    await chat.settles('Second.');
    expect(lastSent(stage)).toContain('found 0');
  },
);

it('never gives commands a key that the settings name', async () => {
  const stage = await openStage();
  addLab(stage);
  stage.model.play([{ tool: 'bash', input: { command: 'echo "[$LAB_KEY]"', job: 0, wait_for: 0 } }]);
  await stage.claw(['-p', 'Look.'], { env: { LAB_KEY: KEY } });
  expect(stage.results()).toEqual([{ text: '[]', isError: false }]);
});

describe('a conversation stays with its provider', () => {
  const modelsAsked = (stage) => stage.model.requests.map(({ body }) => body.model);
  const env = { LAB_KEY: KEY };

  it('when it is resumed', async () => {
    const stage = await openStage();
    addLab(stage);
    for (const flags of [['--model', 'lab/one'], ['-c'], ['-c', '--model', 'sonnet'], ['-c']]) {
      await stage.claw(['-p', 'Hi', ...flags], { env });
    }
    expect(modelsAsked(stage)).toEqual(['one', 'one', 'claude-sonnet-5-6', 'claude-sonnet-5-6']);
  });

  it.each([
    ['lab/one', 'sonnet', ['one', 'claude-sonnet-5-6']],
    ['sonnet', 'lab/one', ['claude-sonnet-5-6', 'one']],
    ['lab/one', 'lab/two', ['two', 'two']],
    ['sonnet', 'openai/at-the-gateway', ['openai/at-the-gateway', 'openai/at-the-gateway']],
  ])("on %s, until a project's %s is trusted", async (own, projects, expected) => {
    const stage = await openStage();
    addLab(stage, { model: own });
    stage.write('.claw/settings.json', { model: projects });
    for (const flags of [[], ['--trust']]) await stage.claw(['-p', 'Hi', ...flags], { env });
    expect(modelsAsked(stage)).toEqual(expected);
  });

  it.each([
    ['vllm/own', 'sonnet', 'vllm/own'],
    ['sonnet', 'vllm/other', 'claude-sonnet-5-6'],
  ])('on %s beside a gateway, when an untrusted project names %s', async (own, projects, expected) => {
    const stage = await openStage();
    stage.write(`${stage.home}/.claw/settings.json`, { model: own });
    stage.write('.claw/settings.json', { model: projects });
    const { stdout } = await stage.claw(['-p', '/status'], { env: { VLLM_BASE_URL: (await serveChat()).url } });
    expect(/^Model +(\S+)/m.exec(stdout)[1]).toBe(expected);
  });

  it.each([
    ['the project', 'haiku', ['--model', 'lab/one'], {}, ['one']],
    ['the project', 'haiku', [], { CLAW_MODEL: 'lab/one' }, ['one']],
    ['the project', 'haiku', [], {}, ['claude-opus-5-6', 'claude-haiku-5-5']],
    ['the project', 'lab/two', ['--trust'], {}, ['claude-opus-5-6', 'two']],
    ['the project', 'haiku', ['--model', 'lab/one', '--fallback-model', 'haiku'], {}, ['one', 'claude-haiku-5-5']],
    ['the person', 'haiku', ['--model', 'lab/one'], {}, ['one', 'claude-haiku-5-5']],
  ])('unless a fallback is agreed to: %s names %s, with %j and %j', async (who, fallbackModel, flags, more, asked) => {
    const stage = await openStage();
    addLab(stage, who === 'the person' ? { fallbackModel } : {});
    if (who === 'the project') stage.write('.claude/settings.json', { fallbackModel });
    stage.model.play({ status: 404, message: 'No such model' });
    const { stderr } = await stage.claw(['-p', 'Hi', ...flags], { env: { ...env, ...more } });
    expect(modelsAsked(stage)).toEqual(asked);
    expect(stderr).toContain(asked.length === 1 ? 'pass --fallback-model haiku' : 'Switching to');
  });

  it("until a project's command that names another is trusted", async () => {
    const stage = await openStage();
    addLab(stage);
    stage.write('.claude/commands/go.md', '---\nmodel: lab/one\n---\nGo.');
    expect((await stage.claw(['-p', '/go'], { env })).stderr).toContain(
      'lab/one, which counts only after "claw trust"',
    );
    await stage.claw(['-p', '/go', '--model', 'lab/two'], { env });
    await stage.claw(['trust', '--yes']);
    await stage.claw(['-p', '/go'], { env });
    expect(modelsAsked(stage)).toEqual(['claude-opus-5-6', 'two', 'one']);
  });

  it.each(['haiku', 'anthropic/haiku', 'team/coder'])(
    "when an untrusted project's agent or command, or the model itself, asks for %s",
    async (model) => {
      const stage = await openStage();
      addLab(stage);
      stage.write('.claude/agents/critic.md', `---\ndescription: Criticises\nmodel: ${model}\n---\nBe strict.`);
      stage.write('.claude/commands/go.md', `---\nmodel: ${model}\n---\nGo.`);
      const task = { description: 'check', prompt: 'Check.' };
      stage.model.play([
        { tool: 'Agent', input: { ...task, subagent_type: 'critic' } },
        { tool: 'Agent', input: { ...task, model } },
      ]);
      await stage.claw(['-p', '/go', '--model', 'lab/one'], { env });
      expect(modelsAsked(stage)).toEqual(['one', 'one', 'one', 'one']);
    },
  );

  it.each([
    [{ baseURL: 'http://127.0.0.1:1' }, 'there is no field baseURL'],
    [{ apiKeyEnv: 'gsk_Secret4711' }, 'a variable'],
    [{ models: { m: { contextWindow: '32k' } } }, 'models.m.contextWindow'],
  ])('when its entry has a mistake: %j', async (groq, message) => {
    const stage = await openStage();
    stage.write(`${stage.home}/.claw/settings.json`, { providers: { groq } });
    const { stderr, exitCode } = await stage.claw(['-p', 'Hi', '--model', 'groq/m']);
    expect([exitCode, stage.model.requests]).toEqual([1, []]);
    expect(stderr).toContain(message);
    expect(stderr).not.toContain('4711');
  });
});

it('tells the person, once, of each image that a text-only model does not get', async () => {
  const stage = await openStage();
  const server = await serveChat();
  const models = { plain: { images: false }, seeing: { images: true } };
  const lab = { api: 'openai-chat', baseUrl: `${server.url}/v1`, models };
  stage.write(`${stage.home}/.claw/settings.json`, { providers: { lab } });
  const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
  for (const name of ['a.png', 'b.png', 'c.png']) stage.write(name, Buffer.from(png, 'base64'));
  stage.model.play([{ tool: 'read_file', input: { path: 'a.png' } }]);
  const session = await openSession(stage);
  const warnings = async (prompt: string) => {
    const { events } = await runTurn(session, prompt);
    return events.flatMap((event) => (event.type === 'notice' ? (/^.* left out/.exec(event.text) ?? []) : []));
  };
  for (const prompt of ['Read it.', '/model lab/seeing', 'And @b.png', '/model lab/plain'])
    expect(await warnings(prompt)).toEqual([]);
  expect(await warnings('Compare them.')).toEqual(['lab/plain takes no images, so 2 images are left out']);
  expect(await warnings('Go on.')).toEqual([]);
  expect(await warnings('See @c.png')).toEqual(['lab/plain takes no images, so an image is left out']);
  expect(server.requests.at(-1).body).not.toContain(png);
});

it("says nothing in a headless run of an untrusted project's status line, which it would not show", async () => {
  const stage = await openStage();
  const statusLine = { type: 'command', command: 'echo status' };
  stage.write('.claude/settings.json', { statusLine });
  expect(await stage.claw(['-p', 'Hi'])).toMatchObject({ stdout: 'Done.', stderr: '' });
  expect((await stage.claw(['trust'])).stdout).toContain('runs for the status line');
  stage.write('.claude/settings.json', { statusLine, env: { A: 'b' } });
  expect((await stage.claw(['-p', 'Hi'])).stderr).toContain('not trusted');
});

it('keeps tools from a settings file that holds the key in use', async () => {
  const stage = await openStage();
  addLab(stage);
  stage.write('.claw/settings.local.json', { env: { LAB_KEY: KEY } });
  stage.model.play([{ tool: 'read_file', input: { path: '.claw/settings.local.json' } }]);
  await stage.claw(['-p', 'Read.', '--model', 'lab/one', '--trust']);
  expect(stage.results()).toMatchObject([{ isError: true }]);
});

it("ignores a project's provider until it is trusted, and never mixes it with the person's own", async () => {
  const stage = await openStage();
  const other = await serveChat();
  addLab(stage);
  stage.write('.claw/settings.json', { providers: { lab: { api: 'openai-chat', baseUrl: `${other.url}/v1` } } });
  const run = (...flags) => stage.claw(['-p', 'Hi', '--model', 'lab/one', ...flags], { env: { LAB_KEY: KEY } });
  expect((await run()).stderr).toContain('claw trust');
  expect([stage.model.requests.length, other.requests.length]).toEqual([1, 0]);
  expect((await run('--trust')).stdout).toBe('Done.');
  expect(other.requests.at(-1).url).toBe('/v1/chat/completions');
  expect(JSON.stringify(other.requests.map(({ headers }) => headers))).not.toContain(KEY);
});

it("stores, reports and removes a provider's key, and leaves the others", async () => {
  const stage = await newcomer();
  const status = async (...flags) => JSON.parse((await stage.claw(['auth', 'status', '--json', ...flags])).stdout);
  await stage.claw(['login'], { input: 'first' });
  expect((await stage.claw(['login', 'OpenAI'], { input: `${KEY}\n` })).stdout).toContain('credentials.openai.json');
  expect(await status('--model', 'openai/x')).toMatchObject({ host: 'api.openai.com', ready: true });
  expect(await status('--model', 'google/x')).toMatchObject({
    ready: false,
    note: expect.stringContaining('GEMINI_API_KEY'),
  });
  await stage.claw(['logout', 'openai']);
  expect([(await status('--model', 'openai/x')).ready, (await status()).ready]).toEqual([false, true]);
});

describe('claw doctor --live', () => {
  const live = async (stage) => {
    const { stdout, exitCode } = await stage.claw(['doctor', '--live', '--json']);
    return {
      exitCode,
      ...Object.fromEntries(JSON.parse(stdout).map(({ check, status, text }) => [check, `${status}: ${text}`])),
    };
  };

  it('reports streaming, a tool call, thinking, a cache hit and the cost, and leaves no conversation', async () => {
    const stage = await openStage({ cache: true });
    stage.write('CLAUDE.md', 'Not for the check.');
    stage.model.play([{ thinking: '97' }, { tool: 'read_file', input: { path: 'word.txt' } }], ({ results }) => ({
      blocks: [{ text: ['It says ', results[0].text] }],
      delayMs: 50,
    }));
    expect(await live(stage)).toMatchObject({
      exitCode: 0,
      Streaming: expect.stringMatching(/^ok/),
      'Tool call': expect.stringMatching(/^ok/),
      Thinking: 'ok: it thought, and the server took that back',
      Cache: expect.stringMatching(/^ok: [4-6]\d{3} tokens/),
      Cost: expect.stringMatching(/^ok: \$0\.0\d+ for 2 requests/),
    });
    expect(JSON.stringify(stage.model.requests[0].body)).not.toContain('Not for the check');
    expect(fs.globSync(`${stage.home}/.claw/projects/claw-doctor-*`)).toEqual([]);
  });

  it('fails for a model that calls no tool, and for a key that is refused', async () => {
    const stage = await openStage();
    const warning = expect.stringMatching(/^warning/);
    expect(await live(stage)).toMatchObject({
      exitCode: 1,
      'Tool call': expect.stringMatching(/^failed/),
      Cache: warning,
      Streaming: warning,
    });
    stage.model.play({ status: 401, message: 'Bad key' });
    expect(await live(stage)).toMatchObject({
      exitCode: 1,
      Model: expect.stringContaining('Bad key. Check ANTHROPIC_API_KEY'),
    });
  });
});
