import * as z from 'zod';
import { defineCommand, parseMode, type CommandOutput, type Host } from '../../../sdk/index.ts';
import { checkCall, decisionView } from '../settings/check-call.ts';
import { dropRule, permissionsViews } from '../settings/report.ts';

const USAGE = '/permissions <mode>, allow|ask|deny|remove <rule>, or check <tool> <input>';

const say = (text: string): CommandOutput => ({ views: [{ type: 'text', text }] });

export default defineCommand({
  name: 'permissions',
  description: 'Show the mode and the rules, switch the mode, or add, remove or try a rule',
  requiredPermission: 'read-only',
  argsSchema: z.object({
    action: z.string().optional().describe('A mode, or allow, ask, deny, remove or check'),
    rule: z.string().optional().describe('A rule such as Bash(npm test), or for check a tool and its input'),
  }),
  async run({ action, rule }, { host }) {
    if (action === undefined) {
      return {
        views: [...(await permissionsViews(host, host.permissions.mode())), { type: 'text', text: `Use ${USAGE}.` }],
      };
    }
    if (rule !== undefined) return act(action, rule, host);
    // `allow` is also a mode, and a forgotten rule must not switch all questions off.
    if (action === 'allow') throw new Error('Name a rule to allow. For the allow mode, use /permissions mode allow.');
    if (['ask', 'deny', 'remove', 'check', 'mode'].includes(action)) throw new Error(`Use ${USAGE}.`);
    return switchMode(action, host);
  },
});

async function act(action: string, subject: string, host: Host): Promise<CommandOutput> {
  switch (action) {
    case 'allow':
    case 'ask':
    case 'deny':
      await host.settings.addRule(action, subject);
      return say(`Saved for this project: ${action} ${subject}`);
    case 'remove':
      return say(await dropRule(host, subject));
    case 'mode':
      return switchMode(subject, host);
    case 'check': {
      const [, tool = '', input = ''] = /^(\S+)\s*(.*)$/s.exec(subject) ?? [];
      return { views: [decisionView(await checkCall(host, tool, input))] };
    }
    default:
      throw new Error(`Use ${USAGE}.`);
  }
}

function switchMode(name: string, { permissions }: Host): CommandOutput {
  const mode = parseMode(name);
  permissions.setMode(mode);
  return say(`The mode is ${mode} for this session. To keep it: /config permissionMode ${name}`);
}
