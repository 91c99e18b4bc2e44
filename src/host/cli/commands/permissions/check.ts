import * as Args from '@oclif/core/args';
import { Command } from '@oclif/core/command';
import { checkCall, decisionView } from '../../../../plugins/slash-commands/settings/check-call.ts';
import { printViews } from '../../print-views.ts';
import { sessionFlags, sessionOptions, withSession } from '../../session-flags.ts';
import { jsonFlags } from '../../settings-commands.ts';

export default class PermissionsCheck extends Command {
  static override summary = 'Explain what would happen to a call, without running it';
  static override examples = [
    'claw permissions check Bash "npm test && git push"',
    'claw permissions check Edit .github/workflows/ci.yml --permission-mode prompt',
    `claw permissions check bash '{"command": "ls", "dangerouslyDisableSandbox": true}'`,
  ];
  static override args = {
    tool: Args.string({ required: true, ignoreStdin: true, description: "A tool's name or alias" }),
    input: Args.string({ ignoreStdin: true, description: 'Its command, path or URL, or all of its input as JSON' }),
  };
  static override flags = {
    ...jsonFlags,
    'permission-mode': sessionFlags['permission-mode'],
    allowedTools: sessionFlags.allowedTools,
    disallowedTools: sessionFlags.disallowedTools,
    'add-dir': sessionFlags['add-dir'],
    trust: sessionFlags.trust,
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(PermissionsCheck);
    await withSession(await sessionOptions(flags), async ({ host }) => {
      const decision = await checkCall(host, args.tool, args.input ?? '');
      if (!host.settings.trust().trusted)
        console.error('claw: parts of this project are not trusted, and took no part. See "claw trust".');
      if (flags.json) console.log(JSON.stringify({ mode: host.permissions.mode(), ...decision }, undefined, 2));
      else printViews([decisionView(decision)]);
    });
  }
}
