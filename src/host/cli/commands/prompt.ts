import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { OUTPUT_FORMATS, printFailure, runHeadless, type TurnSource } from '../../frontends/headless/index.ts';
import { promptFrom, readSchema } from '../prompt-input.ts';
import { sessionFlags, sessionOptions, withSession } from '../session-flags.ts';
import { UsageError } from '../usage-error.ts';

export default class PromptCommand extends Command {
  static override summary = 'Run one task and print the answer (also: claw -p)';
  static override examples = [
    'claw -p "fix the failing test"',
    'git diff | claw -p "review this change" --permission-mode read-only',
    'claw -p "now add a test for it" --continue',
    'claw -p "list the TODOs" --output-format json --max-turns 20',
  ];
  static override args = {
    prompt: Args.string({
      description: 'The task. Piped input is added as context, or without this is the task.',
      ignoreStdin: true,
      multiple: true,
    }),
  };
  static override flags = {
    ...sessionFlags,
    'output-format': Flags.option({
      options: OUTPUT_FORMATS,
      default: 'text' as const,
      summary: 'What stdout holds',
    })(),
    'input-format': Flags.option({
      options: ['text', 'stream-json'] as const,
      summary: 'With stream-json, each line of stdin is a prompt',
    })(),
    'include-partial-messages': Flags.boolean({ summary: "Add the API's own events to stream-json" }),
    'json-schema': Flags.string({ summary: 'A JSON Schema, or its file, that the answer must match' }),
    'wait-for-stdin': Flags.boolean({ summary: 'Wait for piped input however long it is silent' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PromptCommand);
    if (flags.resume === '')
      throw new UsageError('--resume needs a session\'s id here. Run "claw sessions" to list them.');
    const text = args.prompt?.join(' ') ?? '';
    const isStreamed = flags['input-format'] === 'stream-json';
    if (isStreamed && text !== '')
      throw new UsageError('With --input-format stream-json, prompts come from stdin alone.');
    const outputSchema = readSchema(flags['json-schema']);
    const format = flags['output-format'];
    try {
      const single = isStreamed ? undefined : await promptFrom(text, flags['wait-for-stdin']);
      const turns: TurnSource =
        single === undefined
          ? (await import('../../frontends/headless/streamed-turns.ts')).streamedTurns
          : (session, signal) => [session.prompt(single, signal)];
      const options = {
        ...(await sessionOptions(flags)),
        outputSchema,
        rawEvents: flags['include-partial-messages'],
        wakes: isStreamed,
      };
      process.exitCode = await withSession(options, (session) =>
        runHeadless(session, turns, { format, verbose: flags.verbose }),
      );
    } catch (error) {
      // A script that asked for JSON gets a result even when no turn could run.
      if (format !== 'text' && !(error instanceof UsageError)) await printFailure(error);
      throw error;
    }
  }
}
