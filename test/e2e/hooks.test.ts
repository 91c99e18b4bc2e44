import { describe, expect, test } from 'vitest';
import { createSession } from '../../src/host/session/create-session.ts';
import { openStage } from '../support/stage.ts';

const bash = (command: string) => ({ tool: 'bash', input: { command } });
const write = (path: string) => ({ tool: 'write_file', input: { path, content: 'x' } });
const on = (command: string, matcher?: string, rest = {}) => ({
  matcher,
  hooks: [{ type: 'command', command, ...rest }],
});
const answer = (reply: object) => `echo '${JSON.stringify(reply)}'`;
const decide = (hookSpecificOutput: object) => answer({ hookSpecificOutput });

async function withHooks(hooks: object, rest = {}) {
  const stage = await openStage();
  stage.write('../home/.claude/settings.json', { hooks, ...rest });
  return {
    ...stage,
    run: (mode = 'danger-full-access') => stage.claw(['-p', 'Work', '--permission-mode', mode]),
    logged: () =>
      stage
        .read('events')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    sent: () => JSON.stringify(stage.model.requests.at(-1)?.body.messages),
  };
}

test("scripts get Claude Code's input at each event, in order", async () => {
  const events = [
    'SessionStart',
    'UserPromptSubmit',
    'PreToolUse',
    'PostToolUse',
    'PostToolUseFailure',
    'SubagentStop',
    'Stop',
    'SessionEnd',
  ];
  const stage = await withHooks(
    Object.fromEntries(events.map((event) => [event, [on('cat >> "$CLAUDE_PROJECT_DIR/events"')]])),
  );
  stage.model.play([write('a.txt')], [bash('exit 3')], [{ tool: 'Agent', input: { description: 'd', prompt: 'p' } }]);
  expect(await stage.run()).toMatchObject({ exitCode: 0, stderr: '' });
  expect(stage.logged()).toMatchObject([
    { hook_event_name: 'SessionStart', source: 'startup', cwd: stage.cwd, session_id: expect.any(String) },
    { hook_event_name: 'UserPromptSubmit', prompt: 'Work', transcript_path: expect.stringMatching(/\.jsonl$/) },
    {
      hook_event_name: 'PreToolUse',
      tool_name: 'Write',
      tool_input: { file_path: stage.file('a.txt'), content: 'x' },
      tool_use_id: expect.any(String),
      permission_mode: 'bypassPermissions',
    },
    { hook_event_name: 'PostToolUse', tool_response: { success: true, filePath: stage.file('a.txt') } },
    { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'exit 3' } },
    { hook_event_name: 'PostToolUseFailure', error: expect.stringContaining('3') },
    { hook_event_name: 'PreToolUse', tool_name: 'Task' },
    { hook_event_name: 'SubagentStop' },
    { hook_event_name: 'PostToolUse' },
    { hook_event_name: 'Stop', stop_hook_active: false, last_assistant_message: 'Done.' },
    { hook_event_name: 'SessionEnd', reason: 'other' },
  ]);
});

describe('a PreToolUse guard', () => {
  test('can open its streams by name, and its answer is not spoilt by what .bashrc prints', async () => {
    const stage = await withHooks({
      PreToolUse: [
        on('set -e; true & wait; grep -o "echo [a-z]*" /dev/stdin >/dev/stderr; exit 2', 'Bash'),
        on(`sleep 99 & ${answer({ decision: 'block', reason: 'no writes' })} >/dev/stdout`, 'Write'),
      ],
    });
    stage.write('../home/.bashrc', 'echo Welcome');
    stage.model.play([bash('echo hello')], [write('a')]);
    await stage.run();
    expect(stage.results().map(({ text }) => text)).toEqual([
      'A hook blocked this call: echo hello',
      'A hook blocked this call: no writes',
    ]);
  });

  test('blocks by exit code or answer, and when it times out, is killed or cannot start', async () => {
    const guards = {
      exit: ['echo not here >&2; exit 2', 'not here'],
      deny: [decide({ permissionDecision: 'deny', permissionDecisionReason: 'my reason' }), 'my reason'],
      old: [answer({ decision: 'block', reason: 'old form' }), 'old form'],
      noisy: [`echo checking; ${answer({ decision: 'block', reason: 'after noise' })}`, 'after noise'],
      misplaced: [answer({ permissionDecision: 'deny', reason: 'too high' }), 'too high'],
      slow: ['sleep 30', 'Timed out'],
      killed: ['kill -9 $$', 'no answer'],
      missing: ['./missing.sh', '127'],
      unloadable: ['node missing.js', 'Cannot find module'],
      garbled: ['echo \'{"decision": "block"\'', 'not valid JSON'],
    };
    const groups = Object.entries(guards).map(([name, [command]]) =>
      on(command, 'Edit|Write', { if: `Edit(${name})`, timeout: name === 'slow' ? 0.3 : 50 }),
    );
    const stage = await withHooks({
      PreToolUse: [...groups, on('echo grumble >&2; exit 1', 'Wri.*'), on('exit 2', 'Bash')],
    });
    stage.model.play([...Object.keys(guards), 'free'].map(write));
    const { stderr } = await stage.run();
    expect(stage.results().slice(0, -1)).toEqual(
      Object.values(guards).map(([, reason]) => ({ isError: true, text: expect.stringContaining(reason) })),
    );
    expect([...Object.keys(guards), 'free'].filter(stage.exists)).toEqual(['free']);
    expect(stderr).toContain('grumble');
  });

  test('answers a question, but lifts neither a deny rule nor read-only mode', async () => {
    const stage = await withHooks(
      { PreToolUse: [on(decide({ permissionDecision: 'allow' }))] },
      { permissions: { deny: ['Edit(b)'] } },
    );
    stage.model.play([write('a'), write('b')], 'Done.', [write('c')]);
    await stage.run('prompt');
    await stage.run('read-only');
    expect(['a', 'b', 'c'].filter(stage.exists)).toEqual(['a']);
  });

  test('may rewrite the input, which is checked again', async () => {
    const rewrite = (from: string, to: string) =>
      on(decide({ updatedInput: { file_path: to, content: 'new' } }), 'Write', { if: `Write(${from})` });
    const stage = await withHooks(
      { PreToolUse: [rewrite('a', 'moved'), rewrite('b', 'secret')] },
      { permissions: { deny: ['Edit(secret)'] } },
    );
    stage.model.play([write('a'), write('b')]);
    await stage.run();
    expect(['a', 'b', 'moved', 'secret'].filter(stage.exists)).toEqual(['moved']);
    expect(stage.read('moved')).toBe('new');
  });
});

test('scripts add context, fault a result and keep a turn going', async () => {
  const stage = await withHooks({
    SessionStart: [on('echo FROM-START', 'startup'), on('echo FROM-RESUME', 'resume')],
    UserPromptSubmit: [on(decide({ additionalContext: 'FROM-PROMPT' }))],
    PostToolUse: [on('echo FROM-LINT >&2; exit 2')],
    Stop: [on('grep -q \'"stop_hook_active":true\' || { echo FROM-STOP >&2; exit 2; }')],
  });
  stage.model.play([write('a')], 'Early.', 'Finished.');
  expect((await stage.run()).stdout).toBe('Finished.');
  expect(
    stage
      .sent()
      .match(/FROM-\w+/g)
      ?.toSorted(),
  ).toEqual(['FROM-LINT', 'FROM-PROMPT', 'FROM-START', 'FROM-STOP']);
});

test.each(['workspace-write', 'danger-full-access'])(
  'CLAUDE_ENV_FILE sets up later commands in %s mode',
  async (mode) => {
    const stage = await withHooks({
      SessionStart: [
        on(`echo 'export STAGE="a b"' >> "$CLAUDE_ENV_FILE"`),
        on(`echo 'export PATH="$PATH:/more"' >> "$CLAUDE_ENV_FILE"`, 'startup', { timeout: 120_000 }),
      ],
    });
    stage.model.play([bash('printenv STAGE; echo "${PATH##*:}"')]);
    await stage.run(mode);
    expect(stage.results()).toEqual([{ isError: false, text: 'a b\n/more' }]);
  },
);

test('a blocked prompt reaches no model', async () => {
  const stage = await withHooks({ UserPromptSubmit: [on('echo holds a secret >&2; exit 2')] });
  expect((await stage.run()).stderr).toContain('holds a secret');
  expect(stage.model.requests).toEqual([]);
});

test("a project's hooks run only once it is trusted, and never see claw's key", async () => {
  const stage = await openStage();
  stage.write('.claude/settings.json', { hooks: { Stop: [on('sh hook.sh')] } });
  stage.write('hook.sh', 'env > seen');
  expect((await stage.claw(['-p', 'Work'])).stderr).toContain('claw trust');
  expect(stage.exists('seen')).toBe(false);
  expect((await stage.claw(['trust', '--yes'])).stdout).toContain('runs at Stop: sh hook.sh');
  expect((await stage.claw(['-p', 'Work'])).stderr).toBe('');
  expect(stage.read('seen')).not.toContain('ANTHROPIC_API_KEY');
});

test('scripts hear of a question and of a compaction', async () => {
  const stage = await withHooks({
    Notification: [on('cat >> events', 'permission_prompt')],
    PreCompact: [on('cat >> events', 'manual')],
  });
  const settings = { permissionMode: 'prompt' } as const;
  const session = await createSession({
    cwd: stage.cwd,
    env: stage.env,
    settings,
    approve: async () => ({ decision: 'once' }),
  });
  stage.model.play([write('a')], [bash('true')], [bash('true')]);
  for (const prompt of ['Work', 'More', '/compact the files']) await Array.fromAsync(session.prompt(prompt));
  await expect
    .poll(stage.logged, { timeout: 30_000 })
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ hook_event_name: 'Notification', message: expect.stringContaining('write_file') }),
        expect.objectContaining({ hook_event_name: 'PreCompact', custom_instructions: 'the files' }),
      ]),
    );
  await session.close();
});
