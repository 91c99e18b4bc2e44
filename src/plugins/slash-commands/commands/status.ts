import { defineCommand } from '../../../sdk/index.ts';
import { contextUse, dollars } from '../format.ts';
import { tryGit } from '../git.ts';
import { windowOf } from '../models.ts';

export default defineCommand({
  name: 'status',
  description: 'Show the model, mode, folder, sandbox and usage',
  requiredPermission: 'read-only',
  immediate: true,
  async run(_args, { host }) {
    const model = await host.model.lookUp();
    const status = host.conversation.status();
    const [sandbox, branch] = await Promise.all([host.shell.sandbox(), tryGit(host, 'branch', '--show-current')]);
    const rows = [
      ['Model', `${status.model} (${model.provider})`],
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
      ['Window', windowOf(model)],
      ['Cost', dollars(status.costUsd)],
    ];
    return { views: [{ type: 'table', title: `claw ${host.version}`, rows }] };
  },
});
