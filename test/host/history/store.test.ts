import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage, type Stage } from '../../support/stage.ts';

const fixture = (name: string) => path.join(import.meta.dirname, 'fixtures', name);
const lastSent = (stage: Stage) => JSON.stringify(stage.model.requests.at(-1).body.messages);

async function storedSession(stage: Stage, ...prompts: string[]) {
  const session = await openSession(stage);
  for (const prompt of prompts) await runTurn(session, prompt);
  await session.close();
  return session.host.conversation.file();
}

async function resumed(stage: Stage, resume: string | true) {
  const session = await openSession(stage, { resume });
  const notices = [];
  session.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  await runTurn(session, 'Again.');
  return { session, notices };
}

async function uncollectedProcess() {
  const parent = spawn('sh', ['-c', 'sleep 0.1 & echo $!; exec sleep 60']);
  onTestFinished(() => void parent.kill());
  const pid = Number(await once(parent.stdout, 'data'));
  await vi.waitFor(() => expect(fs.readFileSync(`/proc/${pid}/status`, 'utf8')).toContain('zombie'), 10_000);
  return pid;
}

describe('the log', () => {
  it('is owner-only, and exists only once there is a prompt', async () => {
    const stage = await openStage();
    expect(fs.existsSync(await storedSession(stage, '/status'))).toBe(false);
    const file = await storedSession(stage, 'Hello.');
    expect([file, path.dirname(file)].map((name) => fs.statSync(name).mode & 0o777)).toEqual([0o600, 0o700]);
    expect(fs.readdirSync(path.dirname(file))).toEqual([path.basename(file)]);
  });

  it('names a damaged line and keeps what is around it', async () => {
    const stage = await openStage();
    const file = await storedSession(stage, 'first', 'second', 'third');
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('"text":"second"', '???'));
    const { notices } = await resumed(stage, true);
    expect(notices).toEqual([expect.stringContaining('damaged at line 5')]);
    expect(lastSent(stage)).toMatch(/first.*third/);
  });

  it('checks a line that was edited, and keeps it if it is valid', async () => {
    const stage = await openStage();
    const file = await storedSession(stage, 'first', 'second', 'third');
    const log = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, log.replace('"text":"first"', '"text":"edited"').replace('"text":"second"', '"text":2'));
    const { notices } = await resumed(stage, true);
    expect(notices).toEqual([expect.stringContaining('damaged at line 5')]);
    expect(lastSent(stage)).toMatch(/edited.*third/);
  });

  it('does not take a repeated header for an entry', async () => {
    const stage = await openStage();
    const file = await storedSession(stage, 'first');
    fs.appendFileSync(file, `${fs.readFileSync(file, 'utf8').split('\n')[0]}\n`);
    await resumed(stage, true);
    expect(lastSent(stage)).toContain('first');
  });

  it.each([
    ['damaged', '{"type":\n', [expect.stringContaining('damaged at line 5')]],
    ['torn', '{"type":', []],
  ])('tells a last line that is %s', async (_, line, expected) => {
    const stage = await openStage();
    fs.appendFileSync(await storedSession(stage, 'first'), line);
    expect((await resumed(stage, true)).notices).toEqual(expected);
  });

  it('opens after an editor added a BOM, CRLF and blank lines', async () => {
    const stage = await openStage();
    const file = await storedSession(stage, 'first');
    fs.writeFileSync(file, `\uFEFF${fs.readFileSync(file, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
    expect((await resumed(stage, true)).notices).toEqual([]);
    expect(lastSent(stage)).toContain('first');
  });

  it('opens again whatever a tool returned', async () => {
    const stage = await openStage();
    const outputs = [{ content: 'KEPT', details: { count: 3n }, isError: 0 }, { content: [null, { type: 'text' }] }];
    const session = await openSession(stage, { tools: [probeTool('loose', () => outputs.shift())] });
    stage.model.play([{ tool: 'loose' }, { tool: 'loose' }]);
    expect((await runTurn(session, 'Go.')).end.reason).toBe('done');
    await session.close();
    expect((await resumed(stage, true)).notices).toEqual([]);
    expect(lastSent(stage)).toMatch(/KEPT.*other than text/);
  });

  it('is copied for a second claw', async () => {
    const stage = await openStage();
    await storedSession(stage, 'first');
    const one = await openSession(stage, { resume: true });
    const two = await resumed(stage, true);
    expect(two.session.host.conversation.id()).not.toBe(one.host.conversation.id());
    expect(two.notices).toEqual([expect.stringContaining('another claw')]);
    expect(lastSent(stage)).toContain('first');
  });

  it.runIf(process.platform === 'linux').each([
    ['has the id of this process, as in a restarted container', async () => process.pid],
    ['has ended and was never collected', uncollectedProcess],
  ])('is taken over from a claw that %s', async (_, holder) => {
    const stage = await openStage();
    const file = await storedSession(stage, 'first');
    fs.writeFileSync(`${file}.lock`, `${await holder()}.1`);
    const { session, notices } = await resumed(stage, true);
    expect(session.host.conversation.file()).toEqual(file);
    expect(notices).toEqual([]);
  });

  it('is forked on disk only once the copy is used', async () => {
    const stage = await openStage();
    await storedSession(stage, 'first');
    await (await openSession(stage, { resume: true, fork: true })).close();
    const session = await openSession(stage, { resume: true, fork: true });
    await runTurn(session, 'second');
    expect(await session.host.conversation.list()).toMatchObject([{ title: 'first' }, { title: 'first' }]);
  });

  it('keeps the model that was chosen, unless another is given', async () => {
    const stage = await openStage();
    await storedSession(stage, '/model haiku', 'first', '/clear', 'second');
    await (await resumed(stage, true)).session.close();
    await runTurn(await openSession(stage, { resume: true, settings: { model: 'sonnet' } }), 'Again.');
    expect(stage.model.requests.map(({ body }) => body.model.split('-')[1]).join()).toBe('haiku,haiku,haiku,sonnet');
  });

  it("of another project is found, and goes on in a copy with this project's instructions", async () => {
    const stage = await openStage();
    stage.write('CLAUDE.md', 'THEIR RULES');
    const file = await storedSession(stage, 'first');
    const cwd = path.dirname(stage.write('../other/CLAUDE.md', 'OUR RULES'));
    await expect(openSession(stage, { cwd, resume: path.basename(file).slice(0, 8) })).rejects.toThrow(
      `belongs to ${stage.cwd}. Resume it there, or go on in a copy here with --resume ${file}`,
    );
    await runTurn(await openSession(stage, { cwd, resume: file }), 'Again.');
    expect(JSON.stringify(stage.model.requests[1].body)).toMatch(/^(?!.*THEIR).*OUR RULES.*first/);
    expect(fs.readFileSync(file, 'utf8')).not.toContain('Again.');
  });

  it('keeps a rewound branch, to go back to', async () => {
    const stage = await openStage();
    const session = await openSession(stage);
    const { conversation } = session.host;
    for (const prompt of ['first', 'second']) await runTurn(session, prompt);
    const position = conversation.position();
    conversation.rewind({ beforePrompt: conversation.prompts()[1].id });
    await runTurn(session, 'other');
    expect(lastSent(stage)).not.toContain('second');
    conversation.rewind({ position });
    expect(conversation.prompts().map(({ text }) => text)).toEqual(['first', 'second']);
    expect(conversation.status().requests).toBe(3);
  });

  it('says so, and sends nothing, when it cannot be written', async () => {
    const stage = await openStage();
    const session = await openSession(stage, {
      env: { ...stage.env, CLAW_CONFIG_HOME: path.join(stage.write('file', ''), 'state') },
    });
    expect((await runTurn(session, 'Go.')).end.error).toContain('CLAW_CONFIG_HOME');
    expect(stage.model.requests).toEqual([]);
  });
});

describe('stored formats', () => {
  it('opens a version 1 log whole', async () => {
    const stage = await openStage();
    const { notices, session } = await resumed(stage, fixture('session-v1.jsonl'));
    expect(notices).toEqual([]);
    expect(session.host.conversation.todos()[0].content).toBe('Fix the sum');
    expect(lastSent(stage)).toMatch(/The sum was wrong.*a - b.*outcome unknown.*Again/);
    expect(session.host.conversation.prompts().map(({ text }) => text)).toEqual(['Fix the sum.', 'Again.']);
  });

  it('refuses a newer log and leaves it alone', async () => {
    const stage = await openStage();
    const file = stage.write(
      'new.jsonl',
      fs.readFileSync(fixture('session-v1.jsonl'), 'utf8').replace('"version":1', '"version":2'),
    );
    await expect(openSession(stage, { resume: file })).rejects.toThrow('newer claw');
  });

  it("imports Claw Code's conversations", async () => {
    const stage = await openStage();
    await resumed(stage, fixture('claw-code-v1.json'));
    expect(lastSent(stage)).toMatch(
      /Be brief.*List the files.*"command":"ls".*a\.txt.*"raw":"not json".*no such tool.*Again/,
    );
  });
});
