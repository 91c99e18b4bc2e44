import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { createSession } from '../../src/host/session/create-session.ts';
import { textOf } from '../../src/sdk/index.ts';
import type { Stage } from './stage.ts';

/** A tool's source. It is read-only and safe unless `extra` says otherwise. */
export function toolSource(name: string, body: string, extra = {}) {
  const declaration = {
    name,
    description: name,
    inputSchema: { type: 'object' },
    requiredPermission: 'read-only',
    concurrencySafe: true,
  };
  return `{ ...${JSON.stringify({ ...declaration, ...extra })}, async run(input, context) { ${body} } }`;
}

export function pluginSource(name: string, tools: string[], rest = '') {
  const imports = "import fs from 'node:fs';\nimport { execFileSync, spawn } from 'node:child_process';";
  return `${imports}\nexport default { name: '${name}', tools: [${tools.join(', ')}], ${rest} };\n`;
}

/** A real session in the stage's project, with its notices gathered. */
export async function openSession(stage: Stage, options = {}) {
  const session = await createSession({ cwd: stage.cwd, env: stage.env, ...options });
  onTestFinished(() => session.close());
  const notices: string[] = [];
  session.subscribe((event) => event.type === 'notice' && notices.push(event.text));
  return {
    session,
    notices,
    host: session.host,
    status: (name: string) => session.host.plugins.list().find((plugin) => plugin.name === name),
    async call(tool: string, input = {}, signal = new AbortController().signal) {
      const result = await session.host.tools.call(tool, input, signal);
      return { ...result, text: textOf(result.content) };
    },
    /** What a slash command shows, as JSON. */
    async command(line: string) {
      const events = await Array.fromAsync(session.prompt(line));
      return JSON.stringify(events.filter((event) => ['output', 'notice'].includes(event.type) || event.error));
    },
  };
}

/** A session with one local plugin, named probe. */
export function openProbe(stage: Stage, tools: string[], { rest = '', entry = {}, ...options } = {}) {
  const source = stage.write(
    'probe.mjs',
    pluginSource('probe', [...tools, toolSource('ping', "return 'pong';")], rest),
  );
  return openSession(stage, { ...options, settings: { plugins: [{ source, ...entry }], ...options.settings } });
}

/** The ids of the processes that work in a folder. Linux only. */
export function processesIn(folder: string) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readlinkSync(`/proc/${pid}/cwd`) === folder;
    } catch {
      return false;
    }
  });
}
