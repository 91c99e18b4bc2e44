import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../lib/errors.ts';
import { checkServers } from '../../../plugins/mcp/check.ts';
import { claudeDir, type Host } from '../../../sdk/index.ts';
import { authStatus } from '../../model/auth/status.ts';
import { claudeServers } from '../mcp-import.ts';

/** What a check found. A `warning` leaves claw usable. Where something is wrong, the text ends with the fix. */
export interface Finding {
  status: 'ok' | 'warning' | 'failed';
  text: string;
}

export const ok = (text: string): Finding => ({ status: 'ok', text });
export const warning = (text: string): Finding => ({ status: 'warning', text });
export const failed = (text: string): Finding => ({ status: 'failed', text });

/** The checks that need an open session, by name. None of them sends a request to the model. */
export const SESSION_CHECKS: Record<string, (host: Host) => Finding[] | Promise<Finding[]>> = {
  Trust({ settings }) {
    const { pending } = settings.trust();
    if (pending.length === 0) return [ok('nothing waits for trust')];
    return [warning(['These parts are skipped until you run "claw trust":', ...pending].join('\n'))];
  },

  Credentials({ workspace, settings, model }) {
    const { provider, host, source, ready, note = '' } = authStatus(model.current().id, workspace, settings.get());
    if (!ready) return [failed(note)];
    return [ok(`${host ?? provider}, ${source ? `from ${source} (--live tries it)` : 'with no key of its own'}`)];
  },

  'State folder'({ workspace: { stateDir } }) {
    try {
      fs.mkdirSync(stateDir, { recursive: true, mode: 0o700 });
      fs.accessSync(stateDir, fs.constants.W_OK);
      return [ok(stateDir)];
    } catch (error) {
      return [failed(`${messageOf(error)}. Make it writable, or point CLAW_CONFIG_HOME at a folder that is.`)];
    }
  },

  async Sandbox({ shell }) {
    const sandbox = await shell.sandbox();
    if (!sandbox.available) return [warning(`${sandbox.reason}\nEvery command will ask. ${sandbox.fix}`)];
    const chunks: Uint8Array[] = [];
    const onOutput = (chunk: Uint8Array): void => void chunks.push(chunk);
    const command = await shell.start('file=$(mktemp) && rm "$file"', { confinement: 'workspace-write', onOutput });
    const { exitCode, failure = Buffer.concat(chunks).toString().trim() } = await command.finished;
    if (exitCode === 0) return [ok(`${sandbox.kind} ran a command`)];
    return [failed(`A command failed in ${sandbox.kind}: ${failure}\nFix that, or set sandbox.enabled to false.`)];
  },

  async Git(host) {
    const { exitCode, stdout } = await host.readGit(['version']);
    return [
      exitCode === 0 ? ok(stdout.trim()) : warning('git does not run. Install it for /diff, /commit and worktrees.'),
    ];
  },

  async Search({ exec }) {
    const result = await import('@vscode/ripgrep').then(({ rgPath }) => exec(rgPath, ['--version'])).catch(() => {});
    if (result?.exitCode === 0) return [ok(result.stdout.replace(/\n.*/s, ''))];
    return [failed('The bundled ripgrep does not run. Install claw again, without --omit=optional.')];
  },

  async Keys({ workspace, settings }) {
    const file = path.join(claudeDir(workspace), 'keybindings.json');
    if (settings.get().keybindings !== undefined || !fs.existsSync(file)) return [];
    const { ignoredKeybindings } = await import('../../frontends/tui/input/claude-keybindings.ts');
    try {
      return ignoredKeybindings(file).map(warning);
    } catch (error) {
      return [warning(messageOf(error))];
    }
  },

  Plugins({ plugins, settings }) {
    const findings = plugins.list().flatMap(({ name, isolated, state, problems }) => {
      if (problems.length > 0)
        return problems.map((problem) => failed(`${problem}\nFix it, or remove its entry from the config.`));
      return isolated ? [ok(`${name} is ${state}`)] : [];
    });
    findings.push(...settings.claudePlugins().map(({ name }) => ok(`${name}, a Claude Code plugin, is loaded`)));
    return findings.length > 0 ? findings : [ok('only the built-in ones')];
  },

  async MCP(host) {
    const servers = await checkServers(host);
    const findings = servers.flatMap(({ name, state, failure, warnings }) => [
      failure === undefined ? ok(`${name} is ${state}`) : failed(failure),
      ...warnings.map(warning),
    ]);
    const names = new Set(claudeServers(host.workspace).servers?.map(({ name }) => name));
    for (const { name } of servers) names.delete(name);
    if (names.size > 0) {
      const count = `${names.size} ${names.size === 1 ? 'server' : 'servers'}`;
      findings.push(warning(`Claude Code has ${count} that claw lacks. To copy, run: claw mcp import`));
    }
    return findings.length > 0 ? findings : [ok('no servers')];
  },
};
