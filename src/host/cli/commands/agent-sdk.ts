import { Command } from '@oclif/core/command';
import * as Flags from '@oclif/core/flags';
import * as z from 'zod';
import { parseObject } from '../../../lib/json.ts';
import { SETTING_SOURCES, type JsonObject, type SettingSource } from '../../../sdk/index.ts';
import { jsonObject } from '../../frontends/agent-sdk/channel.ts';
import { serveProgram } from '../../frontends/agent-sdk/index.ts';
import { tell } from '../../frontends/headless/output.ts';
import type { CommandClass } from '../command-table.ts';
import { readSchema } from '../prompt-input.ts';
import { sessionFlags, sessionOptions } from '../session-flags.ts';
import { UsageError } from '../usage-error.ts';

const hidden = { hidden: true } as const;
const streamJson = Flags.option({ ...hidden, options: ['stream-json'] as const });

/** A run does the same work without these, so they cost only a notice. */
const ignoredFlags = {
  thinking: Flags.string(hidden),
  'thinking-display': Flags.string(hidden),
  'max-thinking-tokens': Flags.string(hidden),
  'task-budget': Flags.string(hidden),
  betas: Flags.string(hidden),
  'include-hook-events': Flags.boolean(hidden),
  debug: Flags.boolean(hidden),
  'debug-to-stderr': Flags.boolean(hidden),
  'debug-file': Flags.string(hidden),
};

/** Without these a run would do something other than what the program asked for. */
const refusedFlags = {
  'project-config-root': Flags.string(hidden),
  'plugin-dir-no-mcp': Flags.string({ ...hidden, multiple: true }),
  'resume-drops-turn': Flags.string(hidden),
  'session-mirror': Flags.boolean(hidden),
};

const sources = Flags.custom<SettingSource[]>({
  async parse(text) {
    const names = text.split(',').filter((name) => name !== '');
    const unknown = names.find((name) => !SETTING_SOURCES.some((source) => source === name));
    if (unknown !== undefined) throw new UsageError(`"${unknown}" is not one of ${SETTING_SOURCES.join(', ')}`);
    return SETTING_SOURCES.filter((source) => names.includes(source));
  },
});

const inlineServers = z.object({ mcpServers: z.record(z.string(), jsonObject) });

export default class AgentSdk extends Command {
  static override summary = "Serve a program built on Claude's Agent SDK, which starts this by itself";
  static override flags = {
    ...sessionFlags,
    ...ignoredFlags,
    ...refusedFlags,
    'input-format': streamJson(),
    'output-format': streamJson(),
    // claw always waits for `initialize`, and takes every field of it.
    'await-initialize': Flags.boolean(hidden),
    'initialize-fields': Flags.string(hidden),
    'permission-prompt-tool': Flags.option({
      options: ['stdio'] as const,
      summary: 'Ask the program to approve calls',
    })(),
    'permission-prompts': Flags.option({ options: ['host', 'none'] as const, summary: 'With none, ask nothing' })(),
    'allow-dangerously-skip-permissions': Flags.boolean({ summary: 'Let the program switch to bypassPermissions' }),
    'setting-sources': sources({ summary: 'Whose files to load, of user, project and local' }),
    settings: Flags.string({ summary: 'More settings, as a file or JSON' }),
    'managed-settings': Flags.string({ summary: 'Deny and ask rules, as JSON settings' }),
    agent: Flags.string({ summary: "Work as one of the program's agents" }),
    'session-id': Flags.string({ summary: "The new conversation's UUID" }),
    'resume-session-at': Flags.string({ summary: 'Go on from just after the message with this UUID' }),
    'no-session-persistence': Flags.boolean({ summary: 'Write no conversation to disk' }),
    'json-schema': Flags.string({ summary: 'A JSON Schema, or its file, that the answer must match' }),
    'include-partial-messages': Flags.boolean({ summary: "Also send the API's own events" }),
    'replay-user-messages': Flags.boolean({ summary: 'Send each prompt back with its UUID' }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(AgentSdk, withoutEmptyValues(this.argv, AgentSdk.flags));
    const given = (group: object): string[] => Object.keys(group).filter((name) => name in flags);
    const [refused] = given(refusedFlags);
    if (refused !== undefined)
      throw new UsageError(`claw does not serve --${refused}. Leave out the option that sets it.`);
    for (const name of given(ignoredFlags)) tell(`--${name} has no effect in claw.`);

    const [fallback, ...laterFallbacks] = flags['fallback-model']?.split(',').map((name) => name.trim()) ?? [];
    if (laterFallbacks.length > 0) tell(`claw uses only the first fallback model, ${fallback}.`);

    const { servers, others } = splitMcpConfigs(flags['mcp-config']);
    process.exitCode = await serveProgram({
      session: {
        ...(await sessionOptions({ ...flags, 'mcp-config': others, 'fallback-model': fallback })),
        settingSources: flags['setting-sources'],
        sessionId: flags['session-id'],
        persist: !flags['no-session-persistence'],
        outputSchema: readSchema(flags['json-schema']),
        rawEvents: flags['include-partial-messages'],
      },
      servers,
      settings: flags.settings,
      managedSettings: flags['managed-settings'],
      agent: flags.agent,
      resumeAt: flags['resume-session-at'],
      asksProgram: flags['permission-prompt-tool'] !== undefined && flags['permission-prompts'] !== 'none',
      mayBypass: flags['allow-dangerously-skip-permissions'],
      replaysPrompts: flags['replay-user-messages'],
    });
  }
}

/** Programs also set a flag that takes no value as `extraArgs: { name: '' }`, which the SDK sends with an empty word. */
function withoutEmptyValues(argv: string[], declared: CommandClass['flags']): string[] {
  return argv.filter((word, at) => word !== '' || declared[argv[at - 1]?.slice(2) ?? '']?.type !== 'boolean');
}

/** Servers that are given as JSON are the program's own, and may be inside it. The other values are read as with `-p`. */
function splitMcpConfigs(values: string[] = []): { servers: Record<string, JsonObject>; others: string[] } {
  const inline = values.map((value) => inlineServers.safeParse(parseObject(value)).data?.mcpServers);
  return {
    servers: Object.fromEntries(inline.flatMap((servers) => Object.entries(servers ?? {}))),
    others: values.filter((_value, index) => inline[index] === undefined),
  };
}
