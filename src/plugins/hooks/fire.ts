import fs from 'node:fs';
import path from 'node:path';
import { lazy } from '../../lib/async/lazy.ts';
import { messageOf } from '../../lib/errors.ts';
import { pythonEnv } from '../../lib/python-env.ts';
import { randomId } from '../../lib/random-id.ts';
import {
  compileMatcher,
  mergeReplies,
  type CommandHook,
  type Context,
  type ExecResult,
  type HookEvent,
  type HookInputs,
  type HookReply,
  type Host,
  type Workspace,
} from '../../sdk/index.ts';
import { readOutcome } from './reply.ts';
import { scriptEventOf, toToolInput, type ScriptEvent } from './script-event.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;
const MAX_OUTPUT_BYTES = 20_000_000;

/** Node connects a child by a socket, which a script could not open as /dev/stdin. */
const WITH_PIPED_INPUT = 'exec "$@" < <(cat)';
/** Without `--norc`, bash takes a socket for a remote login and reads ~/.bashrc, whose output would spoil the answer. */
const BASH_OPTIONS = ['--norc', '-c'];

/** `refusal` says why it may not run. */
type Script = CommandHook & { folder: string; key: string; files: string[]; refusal?: string };

/** Runs an event's scripts side by side, and merges their replies. */
export async function fire(event: HookEvent, input: HookInputs[HookEvent], context: Context): Promise<HookReply> {
  const scriptEvent = scriptEventOf(event, input, context.host);
  let scripts = await scriptsFor(scriptEvent, context);
  // A changed guard stops the work, so the question cannot wait for the turn's end.
  if (
    context.host.interactive &&
    scripts.some((script) => script.refusal !== undefined && isGuard(script, scriptEvent))
  ) {
    await context.host.settings.reviewChanges(context.ask);
    scripts = await scriptsFor(scriptEvent, context);
  }
  // One that nobody waits for outlasts the turn, though not claw.
  for (const script of scripts) if (script.async) run(script, scriptEvent, context, undefined).catch(() => {});
  const awaited = scripts.filter((script) => !script.async);
  if (awaited.length === 0) return {};
  const runAll = (): Promise<HookReply[]> =>
    Promise.all(awaited.map((script) => run(script, scriptEvent, context, context.signal)));
  const replies = await (mayFormat(scriptEvent) ? context.host.checkpoints.capture(runAll) : runAll());
  return replies.reduce(mergeReplies, {});
}

function isGuard(script: Script, { name }: ScriptEvent): boolean {
  return !script.async && (name === 'PreToolUse' || name === 'UserPromptSubmit');
}

/** What a formatter changes after an edit is part of the prompt's work, which undo takes back. */
function mayFormat({ name, call }: ScriptEvent): boolean {
  return name === 'Stop' || (name === 'PostToolUse' && (call?.access.writes ?? call?.access.command) !== undefined);
}

async function scriptsFor({ name, subjects, call }: ScriptEvent, { host, root }: Context): Promise<Script[]> {
  const scripts = new Map<string, Script>();
  for (const group of host.settings.get().hooks?.[name] ?? []) {
    const { matcher, hooks, cwd = '.' } = group;
    if (subjects !== undefined && !subjects.some(compileMatcher(matcher))) continue;
    const verified = lazy(() =>
      host.settings.verify(['hooks', name], group).then(
        (digests) => ({ files: Object.keys(digests) }),
        (error: unknown) => ({ files: [], refusal: messageOf(error) }),
      ),
    );
    for (const hook of hooks) {
      const applies =
        hook.if === undefined || (call && (await host.permissions.matches(hook.if, call.tool, call.input)));
      // A command that several files or matchers name runs once.
      const key = JSON.stringify([hook.command, hook.args, hook.async, cwd]);
      if (applies) scripts.set(key, { ...hook, key, folder: path.resolve(root, cwd), ...(await verified()) });
    }
  }
  return [...scripts.values()];
}

async function run(
  script: Script,
  scriptEvent: ScriptEvent,
  context: Context,
  signal: AbortSignal | undefined,
): Promise<HookReply> {
  const { command, args, folder, timeout = DEFAULT_TIMEOUT_SECONDS } = script;
  const { name, call, payload } = scriptEvent;
  if (script.refusal !== undefined) {
    const blocks = isGuard(script, scriptEvent);
    const guarded = call ? 'call that it guards, even one that would put it back' : 'prompt';
    const text = `The ${name} hook "${command}" did not run. ${script.refusal}${blocks ? ` Until then it blocks every ${guarded}.` : ''}`;
    warnOnce(text, context.host);
    return blocks ? { block: text } : {};
  }
  const fill = (word: string): string => word.replaceAll(/\$\{(CLAUDE|CLAW)_PROJECT_DIR\}/g, () => folder);
  const words = args === undefined ? ['bash', ...BASH_OPTIONS, command] : [command, ...args].map(fill);
  const start = (env: Record<string, string>): Promise<ExecResult> =>
    context.exec('bash', [...BASH_OPTIONS, WITH_PIPED_INPUT, 'bash', ...words], {
      cwd: folder,
      env: {
        ...pythonEnv(context.host.workspace.stateDir, script.files),
        ...env,
        CLAUDE_PROJECT_DIR: folder,
        CLAW_PROJECT_DIR: folder,
      },
      input: `${JSON.stringify(payload)}\n`,
      timeoutMs: Math.ceil(timeout * 1000),
      maxBytes: MAX_OUTPUT_BYTES,
      pipes: true,
      signal,
    });
  const result = await (name === 'SessionStart'
    ? withEnvFile(script.key, context.host, (file) => start({ CLAUDE_ENV_FILE: file }))
    : start({}));

  const { reply, message, failure, neverRan } = readOutcome(result, name);
  if (message !== undefined) context.host.notify('warning', message);
  if (failure === undefined) {
    return { ...reply, input: reply.input && call && toToolInput(reply.input, call, context.host) };
  }
  const text = `The ${name} hook "${command}" gave no answer. ${failure}`;
  if (!signal?.aborted) context.host.notify('warning', text);
  // A guard that gave no answer has not said yes.
  return name === 'PreToolUse' || (neverRan && isGuard(script, scriptEvent)) ? { block: text } : {};
}

const warned = new WeakMap<Workspace, Set<string>>();

function warnOnce(text: string, { workspace, notify }: Host): void {
  const texts = warned.get(workspace) ?? new Set();
  if (!texts.has(text)) notify('warning', text);
  warned.set(workspace, texts.add(text));
}

/** Lends a SessionStart script its `CLAUDE_ENV_FILE`. Bash runs what the script wrote there before each later command. */
async function withEnvFile<T>(key: string, host: Host, run: (file: string) => Promise<T>): Promise<T> {
  const file = path.join(host.workspace.projectStateDir, `env-${randomId()}.sh`);
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  fs.writeFileSync(file, '', { mode: 0o600 });
  try {
    const result = await run(file);
    const script = fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '';
    if (script !== '') host.shell.setStartup(key, script);
    return result;
  } finally {
    fs.rmSync(file, { force: true });
  }
}
