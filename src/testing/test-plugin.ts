import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { splitArguments } from '../host/plugin-host/runner/command-line.ts';
import { describePlugin } from '../host/plugin-host/runner/describe.ts';
import {
  parsed,
  invoke,
  type Invocation,
  type InvocationContext,
  type InvocationResult,
} from '../host/plugin-host/runner/invoke.ts';
import { createExec } from '../host/processes/exec.ts';
import { messageOf } from '../lib/errors.ts';
import type { Json, JsonObject } from '../lib/json.ts';
import {
  textOf,
  usageOf,
  type CommandOutput,
  type ContentBlock,
  type HookEvent,
  type HookInputs,
  type HookReply,
  type Plugin,
  type Question,
  type ToolOutput,
  type View,
} from '../sdk/index.ts';

export interface TestKitOptions {
  /** Written into the scratch project, by relative path. */
  files?: Record<string, string | Uint8Array>;
  /** As in the plugin's config entry. */
  options?: JsonObject;
  /** The person's answers to `context.ask`, in order. After the last, nobody answers. */
  answers?: (string | string[])[];
  signal?: AbortSignal;
}

export interface TestResult {
  /** The text that the model would see. */
  text: string;
  content: ContentBlock[];
  views: View[];
  isError: boolean;
}

export interface TestKit {
  /** The scratch project. */
  cwd: string;
  /** Invalid input and a throw are error results, as in claw. */
  call(tool: string, input?: JsonObject): Promise<TestResult>;
  /** Takes the line as typed, as in `/blame src/a.ts`. */
  command(line: string): Promise<CommandOutput>;
  hook<Event extends HookEvent>(event: Event, input: HookInputs[Event]): Promise<HookReply | undefined>;
  read(file: string): string;
  progress: string[];
  questions: Question[];
  state: Map<string, Json>;
  /** Removes the scratch project. */
  close(this: void): void;
}

/** Runs a plugin in this process, in a scratch project and with no sandbox. It throws if any part would not load. */
export function testPlugin(plugin: Plugin, settings: TestKitOptions = {}): TestKit {
  const { files = {}, options = {}, signal = new AbortController().signal } = settings;
  const { tools, commands, problems } = describePlugin(plugin);
  if (problems.length > 0) throw new Error(problems.join('\n'));
  const cwd = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'claw-plugin-')));
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, file)), { recursive: true });
    fs.writeFileSync(path.join(cwd, file), content);
  }
  const answers = [...(settings.answers ?? [])].map((answer) => [answer].flat());
  const seen = { progress: [] as string[], questions: [] as Question[], state: new Map<string, Json>() };

  async function run(invocation: Invocation, extra: Partial<InvocationContext> = {}): Promise<InvocationResult> {
    return invoke(plugin, invocation, {
      ...extra,
      cwd,
      root: cwd,
      home: cwd,
      signal,
      options: plugin.optionsSchema ? await parsed(plugin.optionsSchema, options, 'Invalid options.') : options,
      exec: createExec({ cwd, env: process.env }),
      state: { get: async (key) => seen.state.get(key), set: async (key, value) => void seen.state.set(key, value) },
      progress: (text) => void seen.progress.push(text),
      ask: async (question) => (seen.questions.push(question), answers.shift()),
      get host(): never {
        throw new Error('A third-party plugin has no context.host.');
      },
    });
  }

  return {
    ...seen,
    cwd,
    async call(name, input = {}) {
      const { requiredPermission: confinement } = declared(
        tools.map(({ manifest }) => manifest),
        name,
      );
      const extra = {
        callId: 'test',
        confinement,
        hiddenPaths: [],
        modelReadsPdf: true,
        lastSeen: async () => undefined,
        recentlySeen: async () => ({ fingerprints: [], isInContext: false }),
        authorize: async () => true,
      };
      const outputs = await run({ kind: 'run', tool: name, inputs: [input], unparsed: true }, extra).then(
        (result) => result.outputs,
        (error: unknown) => [{ content: messageOf(error), isError: true }],
      );
      return toTestResult(outputs?.[0] ?? { content: '' });
    },
    async command(line) {
      const [, name = '', rest = ''] = /^\/?(\S*)(.*)$/s.exec(line) ?? [];
      const manifest = declared(commands, name);
      const args = splitArguments(manifest, rest);
      return (await run({ kind: 'command', command: name, args, usage: usageOf(manifest) })).command ?? {};
    },
    hook: async (event, input) => (await run({ kind: 'hook', event, input })).reply,
    read: (file) => fs.readFileSync(path.resolve(cwd, file), 'utf8'),
    close: () => fs.rmSync(cwd, { recursive: true, force: true }),
  };
}

function declared<Part extends { name: string }>(parts: Part[], name: string): Part {
  const part = parts.find((candidate) => candidate.name === name);
  if (part === undefined)
    throw new Error(`The plugin has no ${name}. It has: ${parts.map((other) => other.name).join(', ')}`);
  return part;
}

function toTestResult({ content, details = [], isError = false }: ToolOutput): TestResult {
  const blocks: ContentBlock[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  return { text: textOf(blocks), content: blocks, views: [details].flat(), isError };
}
