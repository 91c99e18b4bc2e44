import { describe, expect, test } from 'vitest';
import { lastSent, openChat } from '../support/chat.ts';
import { openStage } from '../support/stage.ts';
import { KEYS } from '../support/virtual-terminal.ts';

/** A chat whose turn waits for `release`, and then takes one more step. */
async function openBusyChat(settings = {}) {
  const stage = await openStage();
  const gate = Promise.withResolvers<void>();
  stage.write(`${stage.home}/.claw/settings.json`, settings);
  stage.write('a.txt', 'a');
  stage.model.play(async () => gate.promise.then(() => [{ tool: 'read_file', input: { path: 'a.txt' } }]));
  const chat = await openChat(stage);
  chat.send('look');
  await expect.poll(() => stage.model.requests.length, { timeout: 20_000 }).toBe(1);
  return { stage, chat, release: gate.resolve };
}

describe('waiting prompts', () => {
  test('Tab queues for after the turn, and Up takes back the latest of either kind', async () => {
    const { stage, chat, release } = await openBusyChat();
    await chat.sees('tab queues');
    chat.send('use tabs');
    await chat.sees('↳ use tabs · next step');
    chat.send('use Frnch');
    await chat.sees('↳ use Frnch');
    chat.type(`then test${KEYS.tab}`);
    await chat.sees('↳ then test · after this turn');
    expect(chat.screen()).toContain('up takes the last one back');

    chat.type(KEYS.up);
    await chat.sees('❯ then test');
    chat.type(KEYS.ctrl('u') + KEYS.up);
    await chat.sees('❯ use Frnch');
    chat.send(`${KEYS.ctrl('w')}French`);
    await chat.sees('↳ use French');
    chat.type(`then lint${KEYS.tab}`);
    await chat.sees('↳ then lint');
    release();
    await chat.until(() => chat.count('Done.') === 2);
    expect(lastSent(stage, stage.model.requests[1])).toMatch(/use tabs.*use French/);
    expect(lastSent(stage, stage.model.requests[1])).not.toContain('then lint');
    expect(lastSent(stage)).toContain('then lint');
    expect(JSON.stringify(stage.model.requests.at(-1)?.body)).not.toMatch(/Frnch|then test/);
  });

  test('steering that a step has just taken is sent once, and does not come back', async () => {
    const command = 'grep -q slowly && touch taken && until [ -e go ]; do sleep 0.05; done; true';
    const { stage, chat, release } = await openBusyChat({
      hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] },
    });
    chat.send('go slowly');
    await chat.sees('↳ go slowly');
    release();
    await expect.poll(() => stage.exists('taken'), { timeout: 20_000 }).toBe(true);
    chat.type(KEYS.up);
    await chat.until(() => !chat.screen().includes('↳ go slowly'));
    stage.write('go', '');
    await chat.settles('Done.');
    expect(chat.count('go slowly')).toBe(1);
    expect(lastSent(stage).match(/go slowly/g)).toHaveLength(1);
  });

  test('Tab still completes during a turn, and an interrupt gives back what is queued', async () => {
    const { stage, chat } = await openBusyChat();
    chat.type(`read @a.t${KEYS.tab}`);
    await chat.sees('❯ read @a.txt');
    chat.type(KEYS.tab);
    await chat.sees('↳ read @a.txt · after this turn');
    chat.type(KEYS.escape);
    await chat.sees('❯ read @a.txt');
    expect(stage.model.requests).toHaveLength(1);
  });
});

describe('keybindings', () => {
  test("they move claw's actions and the editor's, and the help follows", async () => {
    const stage = await openStage();
    const keybindings = { submit: 'Ctrl-S', newline: ['Enter'], LineStart: 'F2', exit: [], cycleMode: 'alt + m' };
    stage.write(`${stage.home}/.claw/settings.json`, { keybindings });
    const chat = await openChat(stage);
    chat.type(`${KEYS.ctrl('d')}${KEYS.shiftTab}?${KEYS.ctrl('s')}`);
    await chat.until(() => /ctrl\+s +Send/.test(chat.text()));
    expect(chat.text()).toMatch(/alt\+m +Go to the next/);
    expect(chat.text()).not.toMatch(/ctrl\+d|keybindings/);
    expect(chat.screen()).toContain('workspace-write');
    chat.type('\x1bm');
    await chat.until(() => !chat.screen().includes('workspace-write'));
    chat.send('one');
    await chat.until(() => chat.cursor().line === '');
    chat.type(`w${KEYS.ctrl('a')}o\x1bOQt${KEYS.ctrl('s')}`);
    await chat.settles('Done.');
    expect(lastSent(stage)).toContain(JSON.stringify('one\ntwo'));
  });

  test('a bad one is named, and costs only itself', async () => {
    const stage = await openStage();
    const keybindings = { sumbit: 'f3', undo: 'ctrl+c', yank: 5, clearScreen: 'ctrl+r' };
    stage.write(`${stage.home}/.claw/settings.json`, { keybindings });
    const chat = await openChat(stage, { columns: 200 });
    const messages = [
      'Did you mean submit?',
      'ctrl+c always',
      'keybindings.yank: expected a key',
      'searchHistory with no key',
    ];
    await chat.until(() => messages.every((message) => chat.text().includes(message)));
    chat.type(KEYS.ctrl('c') + KEYS.ctrl('c'));
    expect(await chat.exited).toBe(0);
  });

  test('a project cannot set them, even with trust', async () => {
    const stage = await openStage();
    stage.write('.claw/settings.json', { keybindings: { cycleMode: 'left' }, editorMode: 'vim' });
    const chat = await openChat(stage, { args: ['--trust'], columns: 120 });
    await chat.sees('keybindings is ignored in a project. Move it to ~/.claw/settings.json.');
    chat.type(`ac${KEYS.left}b`);
    await chat.sees('❯ abc');
    expect(chat.screen()).toContain('workspace-write');
    expect(chat.screen()).not.toContain('INSERT');
  });

  test("Claude Code's file counts where an action has a counterpart", async () => {
    const stage = await openStage();
    const bindings = {
      'ctrl+s': 'chat:submit',
      'ctrl+x ctrl+e': 'chat:externalEditor',
      'ctrl+d': null,
      'ctrl+y': 'chat:stash',
    };
    stage.write(
      `${stage.home}/.claude/keybindings.json`,
      `\ufeff${JSON.stringify({ bindings: [{ context: 'Chat', bindings }] })}\r\n`,
    );
    const chat = await openChat(stage);
    chat.type(`${KEYS.ctrl('d')}hello${KEYS.ctrl('s')}`);
    await chat.settles('Done.');
    expect(chat.text()).not.toContain('keybindings');
  });

  test("that file may have comments and take a key of the editor's, and a fault in it is named", async () => {
    const stage = await openStage();
    const file = `${stage.home}/.claude/keybindings.json`;
    stage.write(file, '// mine\n{ "bindings": [{ "context": "Chat", "bindings": { "ctrl+t": "chat:submit", } }] }');
    const chat = await openChat(stage);
    chat.type(`hello${KEYS.ctrl('t')}`);
    await chat.settles('Done.');
    expect(chat.text()).not.toContain('keybindings');

    stage.write(file, { bindings: [{ context: 'Chat', bindings: { 'ctrl+t': false } }] });
    const warned = await openChat(stage, { columns: 200 });
    await warned.sees('keybindings.json is skipped: bindings.0.bindings.ctrl+t: expected string');

    stage.write(file, Buffer.from('\ufeff{ "bindings": [] }', 'utf16le'));
    await (await openChat(stage, { columns: 200 })).sees('keybindings.json is skipped: it is not UTF-8 text');
  });
});

describe('vi mode', () => {
  test('Esc leaves insert mode, and only then interrupts', async () => {
    const { stage, chat } = await openBusyChat({ editorMode: 'vim' });
    await chat.sees('-- INSERT --');
    chat.type(`fix the old 👩‍💻 bug${KEYS.escape}`);
    await chat.sees('-- NORMAL --');
    chat.type('bbdw0wwd');
    await chat.sees('-- NORMAL -- d');
    chat.type(KEYS.escape);
    await chat.until(() => !chat.screen().includes('-- d'));
    // The 0 comes with the Esc, as from a quick hand.
    chat.type(`cwnew${KEYS.escape}0~`);
    await chat.sees('❯ Fix the new bug');
    expect(chat.text()).not.toContain('Interrupted');
    chat.type(KEYS.escape);
    await chat.sees('Interrupted');
    chat.type(KEYS.enter);
    await chat.settles('Done.');
    expect(lastSent(stage)).toContain('Fix the new bug');
    expect(chat.screen()).toContain('-- INSERT --');
    chat.type(`${KEYS.escape}kk`);
    await chat.until(() => chat.cursor().line === '❯ look');
  });

  test('k takes a waiting prompt back, so that it is sent once', async () => {
    const { stage, chat, release } = await openBusyChat({ editorMode: 'vim' });
    chat.type(`then this${KEYS.tab}`);
    await chat.sees('after this turn');
    chat.type(`${KEYS.escape}k`);
    await chat.until(() => !chat.screen().includes('after this turn') && chat.cursor().line === '❯ then this');
    chat.type(`A too${KEYS.enter}`);
    await chat.sees('next step');
    release();
    await chat.settles('Done.');
    expect(JSON.stringify(stage.model.requests.at(-1)?.body.messages).match(/then this[^"]*/g)).toEqual([
      'then this too',
    ]);
  });

  test('a folded paste is moved, copied and brought back whole', async () => {
    const stage = await openStage();
    stage.write(`${stage.home}/.claw/settings.json`, { editorMode: 'vim' });
    const long = 'Line\n'.repeat(20);
    const chat = await openChat(stage);
    chat.type(`a${KEYS.paste(long)}b${KEYS.escape}hxp0Pl~~A${KEYS.backspace}${KEYS.escape}u`);
    await chat.sees('❯ [paste #1 +21 lines]AB[paste #2 +21 lines]');
    chat.type(KEYS.enter);
    await chat.settles('Done.');
    expect(lastSent(stage)).toContain(JSON.stringify(`${long}AB${long}`.trim()));
  });
});
