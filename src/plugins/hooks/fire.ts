import path from 'node:path';
import { mergeReplies } from '../../sdk/hook-replies.ts';
import type { Context, ExecResult, HookEvent, HookInputs, HookReply } from '../../sdk/index.ts';
import { compileMatcher, type CommandHook } from '../../sdk/settings/hooks.ts';
import { withEnvFile } from './env-file.ts';
import { occasionOf, toToolInput, type Occasion } from './occasion.ts';
import { readOutcome } from './reply.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_OUTPUT_BYTES = 20_000_000;

/** Node connects a child by a socket, which a script could not open as /dev/stdin. */
const WITH_PIPED_INPUT = 'exec "$@" < <(cat)';
/** Without `--norc`, bash takes a socket for a remote login and reads ~/.bashrc, whose output would spoil the answer. */
const BASH_OPTIONS = ['--norc', '-c'];

type Script = CommandHook & { folder: string; key: string };

/** Runs an event's scripts side by side, and merges their replies. */
export async function fire(event: HookEvent, input: HookInputs[HookEvent], context: Context): Promise<HookReply> {
  const occasion = occasionOf(event, input, context.host);
  const scripts = await scriptsFor(occasion, context);
  // One that nobody waits for outlasts the turn, though not claw.
  for (const script of scripts) if (script.async) run(script, occasion, context, undefined).catch(() => {});
  const awaited = scripts.filter((script) => !script.async);
  if (awaited.length === 0) return {};
  const runAll = (): Promise<HookReply[]> =>
    Promise.all(awaited.map((script) => run(script, occasion, context, context.signal)));
  const replies = await (mayFormat(occasion) ? context.host.checkpoints.capture(runAll) : runAll());
  return replies.reduce(mergeReplies, {});
}

/** What a formatter changes after an edit is part of the prompt's work, which undo takes back. */
function mayFormat({ name, call }: Occasion): boolean {
  return name === 'Stop' || (name === 'PostToolUse' && (call?.access.writes ?? call?.access.command) !== undefined);
}

async function scriptsFor({ name, subjects, call }: Occasion, { host, root }: Context): Promise<Script[]> {
  const scripts = new Map<string, Script>();
  for (const { matcher, hooks, cwd = '.' } of host.settings.get().hooks?.[name] ?? []) {
    if (subjects !== undefined && !subjects.some(compileMatcher(matcher))) continue;
    for (const hook of hooks) {
      const applies =
        hook.if === undefined || (call && (await host.permissions.matches(hook.if, call.tool, call.input)));
      // A command that several files or matchers name runs once.
      const key = JSON.stringify([hook.command, hook.args, hook.async, cwd]);
      if (applies) scripts.set(key, { ...hook, key, folder: path.resolve(root, cwd) });
    }
  }
  return [...scripts.values()];
}

async function run(
  script: Script,
  occasion: Occasion,
  context: Context,
  signal: AbortSignal | undefined,
): Promise<HookReply> {
  const { command, args, folder, timeout = DEFAULT_TIMEOUT_SECONDS } = script;
  const { name, call, payload } = occasion;
  const fill = (word: string): string => word.replaceAll(/\$\{(CLAUDE|CLAW)_PROJECT_DIR\}/g, () => folder);
  const words = args === undefined ? ['bash', ...BASH_OPTIONS, command] : [command, ...args].map(fill);
  const start = (env: Record<string, string>): Promise<ExecResult> =>
    context.exec('bash', [...BASH_OPTIONS, WITH_PIPED_INPUT, 'bash', ...words], {
      cwd: folder,
      env: { ...env, CLAUDE_PROJECT_DIR: folder, CLAW_PROJECT_DIR: folder },
      input: `${JSON.stringify(payload)}\n`,
      timeoutMs: Math.ceil(timeout * 1000),
      maxBytes: MAX_OUTPUT_BYTES,
      pipes: true,
      signal,
    });
  const result = await (name === 'SessionStart'
    ? withEnvFile(script.key, context.host, (file) => start({ CLAUDE_ENV_FILE: file }))
    : start({}));

  const { reply, message, failure } = readOutcome(result, name);
  if (message !== undefined) context.host.notify('warning', message);
  if (failure === undefined) {
    return { ...reply, input: reply.input && call && toToolInput(reply.input, call, context.host) };
  }
  const text = `The ${name} hook "${command}" gave no answer. ${failure}`;
  if (!signal?.aborted) context.host.notify('warning', text);
  // A guard that gave no answer has not said yes.
  return name === 'PreToolUse' ? { block: text } : {};
}
