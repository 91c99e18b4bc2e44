import { defineCommand } from '../../../sdk/index.ts';
import { contextUse, count, dollars } from '../format.ts';
import { tryGit } from '../git.ts';

export default defineCommand({
  name: 'status',
  description: 'Show the model, mode, folder, sandbox and usage',
  requiredPermission: 'read-only',
  immediate: true,
  async run(_args, { host }) {
    const status = host.conversation.status();
    const [sandbox, branch] = await Promise.all([host.shell.sandbox(), tryGit(host, 'branch', '--show-current')]);
    const rows = [
      ['Model', `${status.model} (${host.model.current().provider})`],
      ['Effort', status.effort ?? 'default'],
      ['Mode', status.mode],
      ['Folder', host.workspace.cwd],
      ['Branch', branch === undefined ? 'not a git repository' : branch || 'detached HEAD'],
      [
        'Trust',
        host.settings.trust().pending.length > 0 ? 'parts are skipped: run "claw trust"' : 'nothing is skipped',
      ],
      ['Sandbox', sandbox.available ? sandbox.kind : `none: ${sandbox.reason}`],
      ['Session', status.sessionId],
      ['Context', contextUse(status)],
      ['Window', `${count(status.contextWindow)} tokens`],
      ['Cost', dollars(status.costUsd)],
    ];
    return { views: [{ type: 'table', title: `claw ${host.version}`, rows }] };
  },
});
