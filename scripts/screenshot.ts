// Takes the README's picture: the built claw on a pty, fixing a real test with a scripted model. It needs Chromium.
// Usage: node scripts/screenshot.ts [file.png] [dark|light] [columns]
import path from 'node:path';
import { isolateNetwork } from '../bench/harness/network.ts';
import { openStage } from '../bench/harness/stage.ts';
import { launch } from '../bench/harness/terminal.ts';
import type { ScriptedBlock, ScriptedMessage } from '../src/host/model/scripted/reply.ts';
import { PALETTES } from '../test/support/palettes.ts';
import { savePicture } from './terminal-picture.ts';

const [file = 'docs/images/terminal.png', theme = 'dark', columns = '96'] = process.argv.slice(2);
const BEFORE = '  return lines.reduce((sum, line) => sum + round(line.price * line.count), 0);';
const AFTER = '  return round(lines.reduce((sum, line) => sum + line.price * line.count, 0));';
const FILES = {
  'cart.mjs': `import { round } from './money.mjs';\n\nexport function total(lines) {\n${BEFORE}\n}\n`,
  'money.mjs': 'export const round = (amount) => Math.round(amount * 100) / 100;\n',
  'cart.test.mjs': `import assert from 'node:assert';
import { total } from './cart.mjs';
assert.equal(total(Array(3).fill({ price: 0.336, count: 1 })), 1.01);
`,
};
const SUMMARY = `The test passes. \`total\` rounded **each line**, so the errors added up. It now rounds once:

\`\`\`js
total(Array(3).fill({ price: 0.336, count: 1 })); // 1.01
\`\`\`

| Cart | Before | After |
|---|---|---|
| 3 lines of $0.336 | $1.02 | $1.01 |`;

function reply(...blocks: ScriptedBlock[]): ScriptedMessage {
  return { blocks, usage: { input_tokens: 900, cache_read_input_tokens: 14_000, output_tokens: 120 } };
}

isolateNetwork();
const palette = theme === 'light' ? PALETTES.light : PALETTES.dark;
await using stage = await openStage();
for (const [name, text] of Object.entries(FILES)) stage.write(name, text);
stage.model.play(
  reply(
    { text: 'One cent too much points at rounding, so I will start where the lines are added up.' },
    { tool: 'grep_search', input: { pattern: 'round' } },
    stage.call.read('cart.mjs'),
    stage.call.read('money.mjs'),
  ),
  reply(
    { tool: 'edit_file', input: { path: 'cart.mjs', old_string: BEFORE, new_string: AFTER } },
    { tool: 'bash', input: { command: 'node --test' } },
  ),
  reply({ text: SUMMARY }),
);
await using program = launch(stage, { palette });
program.resize(Number(columns), 43);
await program.sees('context ');
program.type('The cart total is a cent too high. Find out why, and fix it.\r');
await program.until(() => program.screen().includes('$1.02') && program.screen().includes('Ask anything'));
program.type('좋아요, now commit it');
await program.sees('commit it');
savePicture(program.terminal, path.resolve(file), palette);
