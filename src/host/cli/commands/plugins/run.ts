import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as z from 'zod';
import { plainText } from '../../../../lib/text/plain-text.ts';
import { messageOf, type JsonObject, type View } from '../../../../sdk/index.ts';
import { EXIT_CODES } from '../../../frontends/exit.ts';
import { jsonFlag } from '../../plugin-dialogue.ts';
import { printViews } from '../../print-views.ts';
import { sessionFlags, sessionOptions, withSession } from '../../session-flags.ts';
import { terminalPrompter } from '../../terminal-prompter.ts';
import { UsageError } from '../../usage-error.ts';

export default class Run extends Command {
  static override summary = 'Call a tool with no model, under the usual rules and sandbox';
  static override examples = [`claw plugins run count_lines '{"path": "README.md"}'`];
  static override args = {
    tool: Args.string({ required: true, ignoreStdin: true, description: "The tool's name" }),
    input: Args.string({ default: '{}', ignoreStdin: true, description: 'Its input, as a JSON object' }),
  };
  static override flags = {
    json: jsonFlag,
    trust: sessionFlags.trust,
    'permission-mode': sessionFlags['permission-mode'],
    allowedTools: sessionFlags.allowedTools,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(Run);
    const input = parseInput(args.input);
    const options = { ...(await sessionOptions(flags)), ...(process.stdin.isTTY && terminalPrompter) };
    const result = await withSession(options, async (session) => {
      session.subscribe((event) => {
        if (event.type === 'notice' || event.type === 'tool_progress') console.error(plainText(event.text).trimEnd());
      });
      const { tools, plugins } = session.host;
      // The start does not wait for a plugin whose last import was too slow.
      if (!tools.list().some(({ name }) => name === args.tool)) await plugins.reload();
      return tools.call(args.tool, input, new AbortController().signal);
    });
    const content = result.content.map((block): View => ({
      type: 'text',
      text: block.type === 'text' ? block.text : `[${block.source.media_type}]`,
    }));
    if (flags.json) console.log(JSON.stringify(result, null, 2));
    else printViews([...content, ...result.views]);
    if (result.isError) process.exitCode = EXIT_CODES.error;
  }
}

function parseInput(text: string): JsonObject {
  try {
    return z.record(z.string(), z.json()).parse(JSON.parse(text));
  } catch (error) {
    const cause = error instanceof SyntaxError ? ` ${messageOf(error)}` : '';
    throw new UsageError(`The input must be a JSON object in quotes, as in '{"path": "a.txt"}'.${cause}`);
  }
}
