import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { builtInDescriptions } from '../../../src/host/plugin-host/built-in.ts';
import { openProbe, toolSource } from '../../support/plugins.ts';
import { openSession, probeTool, runTurn } from '../../support/session.ts';
import { openStage } from '../../support/stage.ts';

test('a third-party tool can say how it is shown, but cannot take a role or pass for built-in', async () => {
  const tool = toolSource('mine', "return '';", { role: 'final-answer', builtIn: true, kind: 'search' });
  const { session } = await openProbe(await openStage(), [tool], { onlyTools: ['ping'] });

  const manifest = session.host.tools.list().find(({ name }) => name === 'mine');
  expect(manifest).toMatchObject({ kind: 'search' });
  expect(manifest).not.toHaveProperty('role');
  expect(manifest).not.toHaveProperty('builtIn');
  expect(session.host.tools.offered().map(({ name }) => name)).toEqual(['ping']);
});

test('a tool for the main agent only is not offered to a subagent', async () => {
  const stage = await openStage();
  const tools = [probeTool('shared', () => ''), probeTool('private', () => '', { mainAgentOnly: true })];
  const session = await openSession(stage, { tools, onlyTools: ['Agent', 'shared', 'private'] });
  stage.model.play([{ tool: 'Agent', input: { description: 'Look', prompt: 'Look.' } }], 'Seen.', 'Done.');

  await runTurn(session, 'Go.');

  const [main, subagent] = stage.model.requests.map(({ body }) => body.tools.map(({ name }) => name));
  expect(main).toEqual(['Agent', 'shared', 'private']);
  expect(subagent).toEqual(['Agent', 'shared']);
});

test("the host's code names no built-in tool", () => {
  const host = path.resolve(import.meta.dirname, '../../../src/host');
  // The first holds the keywords of rules, and the second plays the model.
  const exempt = ['config/permission-rule.ts', 'cli/demo.ts'];
  // These are also the name of a program and ordinary words.
  const ambiguous = ['bash', 'Config', 'Agent'];
  const names = builtInDescriptions()
    .flatMap(({ tools }) => tools.map(({ manifest }) => manifest.name))
    .filter((name) => !ambiguous.includes(name));
  const quoted = new RegExp(`'(${names.join('|')})'`, 'g');

  const mentions = fs
    .globSync('**/*.ts', { cwd: host, exclude: exempt })
    .flatMap((file) =>
      (fs.readFileSync(path.join(host, file), 'utf8').match(quoted) ?? []).map((name) => `${file}: ${name}`),
    );

  expect(names).toContain('read_file');
  expect(mentions).toEqual([]);
});
