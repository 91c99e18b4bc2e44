import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import { plainText } from '../../../lib/text/plain-text.ts';
import { confirm, type Host } from '../../../sdk/index.ts';
import { writeTrust } from '../../config/trust/record.ts';
import { findWorkspace } from '../../config/workspace.ts';
import { printViews } from '../print-views.ts';
import { withSession } from '../session-flags.ts';
import { terminalPrompter } from '../terminal-prompter.ts';

export default class Trust extends Command {
  static override summary = "Review what this project's config would run or widen, and let it";
  static override examples = ['claw trust', 'claw trust --yes', 'claw trust --revoke'];
  static override flags = {
    yes: Flags.boolean({ char: 'y', summary: 'Skip the question' }),
    revoke: Flags.boolean({ summary: 'Forget all trust in this project', exclusive: ['yes'] }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Trust);
    // A session's plugins bring the claims of commands and memory files. Trusting a server must not start it.
    if (!flags.revoke) return withSession({ strictMcpConfig: true }, ({ host }) => review(host, flags.yes));
    const { stateDir, root } = findWorkspace(process.cwd(), process.env);
    writeTrust(stateDir, root, {});
    console.log(plainText(`${root} is no longer trusted.`));
  }
}

async function review({ settings, workspace }: Host, yes: boolean): Promise<void> {
  const { trusted, pending } = settings.trust();
  if (trusted) return console.log(plainText(`Nothing in ${workspace.root} is waiting for trust.`));
  printViews([{ type: 'list', title: `If you trust ${workspace.root}:`, items: pending }]);
  const { signal } = new AbortController();
  if (!yes && !(await confirm((question) => terminalPrompter.ask(question, signal), 'Trust this?'))) {
    throw new Error('Nothing was trusted. To trust it without a question, run: claw trust --yes');
  }
  await settings.grantTrust();
  console.log('Trusted, until one of those parts changes. Run "claw config" to see what is in force.');
}
