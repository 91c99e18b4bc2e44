// How to start claw and each of its peers against a scripted model, and what each calls its tools.
import path from 'node:path';
import type { JsonObject } from '../../src/lib/json.ts';
import type { Api } from '../../test/support/vendors/index.ts';
import { PEERS, REPOSITORY, type Packages } from './install.ts';

export const API_KEY = 'scripted-key';
const CLAUDE = 'claude-opus-5-6';
const GPT = 'gpt-5.5';
const RUST_TARGET = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-musl`;

export interface Call {
  tool: string;
  input: JsonObject;
}

export interface Calls {
  bash(command: string): Call;
  read(file: string): Call;
  edit(file: string, from: string, to: string): Call;
  grep(pattern: string): Call;
}

export interface Connection {
  api: Api;
  /** The base address of the scripted model. */
  url: string;
  home: string;
  cwd: string;
}

export interface Setup {
  /** The arguments that choose the model. */
  args: string[];
  env?: Record<string, string>;
  /** JSON files for the home folder, which also answer the questions of a first run. */
  files?: Record<string, JsonObject>;
}

export interface Agent {
  title: string;
  packages: Packages;
  bin: string;
  /** The protocols that it is measured on. The first is the usual one. */
  apis: [Api, ...Api[]];
  setUp(connection: Connection): Setup;
  /** The arguments for one prompt without a terminal. Only claw and Codex are measured with a sandbox. */
  headless(prompt: string, options: { resume: boolean; sandbox: boolean }): string[];
  calls: Partial<Calls>;
}

const peer = (file: string): string => path.join(PEERS, 'node_modules', file);
const onlyIf = (condition: boolean, ...args: string[]): string[] => (condition ? args : []);

export function clawModel(api: Api): string {
  if (api === 'anthropic') return CLAUDE;
  return api === 'openai-responses' ? `openai/${GPT}` : 'scripted/model';
}

export const claw: Agent = {
  title: 'claw',
  packages: {},
  bin: path.join(REPOSITORY, 'bin/run.js'),
  apis: ['anthropic', 'openai-responses', 'openai-chat', 'gemini'],
  setUp({ api, url }) {
    const args = ['--model', clawModel(api)];
    if (api === 'anthropic') return { args };
    if (api === 'openai-responses') return { args, env: { OPENAI_API_KEY: API_KEY, OPENAI_BASE_URL: url } };
    return { args, files: { '.claw/settings.json': { providers: { scripted: { api, baseUrl: url } } } } };
  },
  headless: (prompt, { resume, sandbox }) => [
    '-p',
    prompt,
    ...onlyIf(!sandbox, '--permission-mode', 'danger-full-access'),
    ...onlyIf(resume, '--continue'),
  ],
  calls: {
    bash: (command) => ({ tool: 'bash', input: { command } }),
    read: (file) => ({ tool: 'read_file', input: { path: file } }),
    edit: (file, old_string, new_string) => ({ tool: 'edit_file', input: { path: file, old_string, new_string } }),
    grep: (pattern) => ({ tool: 'grep_search', input: { pattern, output_mode: 'content' } }),
  },
};

export const claude: Agent = {
  title: 'Claude Code',
  packages: { '@anthropic-ai/claude-code': '2.1.358' },
  bin: peer(`@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  apis: ['anthropic'],
  setUp: ({ home, cwd }) => ({
    args: ['--model', CLAUDE],
    env: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1', CLAUDE_CODE_TMPDIR: home },
    files: {
      '.claude.json': {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [API_KEY], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      },
    },
  }),
  headless: (prompt, { resume }) => [
    '-p',
    prompt,
    ...onlyIf(resume, '--continue'),
    '--allowedTools=Bash,Read,Edit,Write,Grep,Glob',
  ],
  calls: {
    bash: (command) => ({ tool: 'Bash', input: { command } }),
    read: (file_path) => ({ tool: 'Read', input: { file_path } }),
    edit: (file_path, old_string, new_string) => ({ tool: 'Edit', input: { file_path, old_string, new_string } }),
    grep: (pattern) => ({ tool: 'Grep', input: { pattern, output_mode: 'content' } }),
  },
};

export const codex: Agent = {
  title: 'Codex',
  packages: { '@openai/codex': '0.177.4' },
  bin: peer(`@openai/codex-linux-${process.arch}/vendor/${RUST_TARGET}/bin/codex`),
  apis: ['openai-responses'],
  setUp: ({ url }) => ({
    args: [
      `model="${GPT}"`,
      'model_provider="scripted"',
      `model_providers.scripted={name="scripted",base_url="${url}",wire_api="responses"}`,
      'analytics.enabled=false',
      'features.plugins=false',
    ].flatMap((setting) => ['-c', setting]),
  }),
  headless: (prompt, { resume, sandbox }) => [
    'exec',
    '--skip-git-repo-check',
    `--sandbox=${sandbox ? 'workspace-write' : 'danger-full-access'}`,
    ...onlyIf(resume, 'resume', '--last'),
    prompt,
  ],
  calls: { bash: (cmd) => ({ tool: 'exec_command', input: { cmd, login: false } }) },
};

export const pi: Agent = {
  title: 'pi',
  packages: { '@earendil-works/pi-coding-agent': '1.11.0' },
  bin: peer('.bin/pi'),
  apis: ['anthropic', 'openai-responses'],
  setUp({ api, url }) {
    const [provider, model] = api === 'anthropic' ? (['anthropic', CLAUDE] as const) : (['openai', GPT] as const);
    return {
      args: ['--provider', provider, '--model', model],
      env: { PI_OFFLINE: '1', ...(provider === 'openai' && { OPENAI_API_KEY: API_KEY }) },
      files: { '.pi/agent/models.json': { providers: { [provider]: { baseUrl: url } } } },
    };
  },
  headless: (prompt, { resume }) => [
    '-p',
    prompt,
    '--tools',
    'read,bash,edit,write,grep,find',
    ...onlyIf(resume, '--continue'),
  ],
  calls: {
    bash: (command) => ({ tool: 'bash', input: { command } }),
    read: (file) => ({ tool: 'read', input: { path: file } }),
    edit: (file, oldText, newText) => ({ tool: 'edit', input: { path: file, edits: [{ oldText, newText }] } }),
    grep: (pattern) => ({ tool: 'grep', input: { pattern } }),
  },
};

export const opencode: Agent = {
  title: 'opencode',
  packages: { 'opencode-ai': '1.19.5' },
  bin: peer(`opencode-linux-${process.arch}/bin/opencode`),
  apis: ['anthropic'],
  setUp: ({ url }) => ({
    args: ['-m', 'anthropic/claude-opus-5-5'],
    env: {
      ANTHROPIC_BASE_URL: `${url}/v1`,
      OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider: { anthropic: { options: { baseURL: `${url}/v1` } } } }),
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
      OPENCODE_PURE: '1',
    },
  }),
  headless: (prompt, { resume }) => ['run', prompt, '--title', 'bench', ...onlyIf(resume, '--continue')],
  calls: {
    bash: (command) => ({ tool: 'bash', input: { command } }),
    read: (filePath) => ({ tool: 'read', input: { filePath } }),
    edit: (filePath, oldString, newString) => ({ tool: 'edit', input: { filePath, oldString, newString } }),
    grep: (pattern) => ({ tool: 'grep', input: { pattern } }),
  },
};

/** By the names that `--agents` takes. */
export const AGENTS: Record<string, Agent> = { claw, claude, codex, pi, opencode };
