import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Command } from '@oclif/core/command';
import { EXIT_CODES } from '../../frontends/exit.ts';
import { runHeadless } from '../../frontends/headless/index.ts';
import { startScriptedModel } from '../../model/scripted/server.ts';
import { DEMO_FILES, DEMO_PROMPT, DEMO_TEST_COMMAND, demoScript } from '../demo.ts';
import { withSession } from '../session-flags.ts';

export default class DemoCommand extends Command {
  static override summary = 'Watch claw fix a failing test with a scripted model, which needs no key';
  static override examples = ['claw demo'];

  async run(): Promise<void> {
    await this.parse(DemoCommand);
    // A home of its own keeps the person's settings, hooks, credentials and sessions out of it.
    const home = fs.mkdtempSync(path.join(os.tmpdir(), 'claw-demo-'));
    const cwd = path.join(home, 'stats');
    const model = await startScriptedModel();
    let isFixed = false;
    model.play(...demoScript((verdict) => (isFixed = verdict)));
    try {
      fs.mkdirSync(cwd);
      for (const [name, text] of Object.entries(DEMO_FILES)) fs.writeFileSync(path.join(cwd, name), text);
      console.log(`This model is scripted: its calls are fixed, and nothing leaves your machine.`);
      console.log(`The loop and the tools are real, and work in ${cwd}.\n\n> ${DEMO_PROMPT}\n`);
      const env = { HOME: home, PATH: [path.dirname(process.execPath), process.env.PATH].join(path.delimiter) };
      const permissions = { allow: [`Bash(${DEMO_TEST_COMMAND})`] };
      const exitCode = await withSession(
        { cwd, env, settings: { model: 'scripted', baseUrl: model.url, permissions } },
        (session) =>
          runHeadless(session, (_session, signal) => [session.prompt(DEMO_PROMPT, signal)], {
            format: 'text',
            verbose: true,
          }),
      );
      process.exitCode = exitCode || (isFixed ? EXIT_CODES.done : EXIT_CODES.error);
      if (isFixed) console.log('\nFor a real model, set ANTHROPIC_API_KEY or run "claw login". Then run "claw".');
    } finally {
      model.close();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    }
  }
}
