import { defineTool } from '../../../sdk/index.ts';
import { commandInput } from '../shell/command-input.ts';

export default defineTool({
  name: 'bash',
  aliases: ['Bash'],
  description:
    'Run a bash command. The working directory is kept between calls; variables are not. There is no stdin, pager or ' +
    'editor. Long output is cut in the middle and saved to a file. Use the file and search tools to read, edit and ' +
    'search. A sandbox may limit writes to the workspace and /tmp, and ask the user about network access.',
  inputSchema: commandInput(),
  requiredPermission: 'danger-full-access',
  role: 'shell',
  access: { command: 'command', sandboxed: true, escape: 'dangerouslyDisableSandbox' },
  cancelsSiblings: true,
  timeoutMs: 0,
  async run(input, context) {
    const { runCommand } = await import('../shell/run-command.ts');
    return runCommand(input.command, input, context);
  },
});
