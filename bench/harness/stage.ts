// One agent in a scratch project, with its own home, an environment built from nothing and a scripted model.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Api } from '../../test/support/vendors/index.ts';
import { API_KEY, claw, type Agent, type Calls } from './agents.ts';
import { LAST_REPLY, startModel, type Exchange, type Model, type Step } from './model.ts';
import { runProgram, type Place, type Run, type RunOptions } from './run-program.ts';
import { makeScratch, removeScratch, writeFile } from './scratch.ts';

export interface StageOptions {
  api?: Api;
  /** A project that is there already, and that several stages may share. By default, an empty repository. */
  project?: string;
}

export interface PromptOptions extends RunOptions {
  resume?: boolean;
  /** Leaves the agent in its default mode. Otherwise it has full access. */
  sandbox?: boolean;
  args?: string[];
}

export interface PromptRun extends Run {
  exchanges: Exchange[];
  /** From the start to the first request. */
  msToRequest: number;
}

export interface Stage extends Place, AsyncDisposable {
  agent: Agent;
  api: Api;
  home: string;
  model: Model;
  /** The arguments that point the agent at the model. */
  modelArgs: string[];
  /** Makes calls of the agent's own tools. */
  call: Calls;
  /** Writes a file, by its path from the project. Returns its whole path. */
  write(name: string, content: string | object): string;
  read(name: string): string;
  /** Runs a shell line in the project, and returns its output. */
  sh(line: string): string;
  /** Runs the agent's command with these arguments alone. */
  run(...args: string[]): Promise<Run>;
  /** Runs one headless prompt, to which the model gives these replies and then its last one. */
  prompt(steps?: Step[], options?: PromptOptions): Promise<PromptRun>;
}

const PATH = `${path.dirname(process.execPath)}:/usr/bin:/bin`;
const GIT_SETTINGS = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'];

export function sh(cwd: string, line: string): string {
  return execFileSync('sh', ['-c', line], { cwd, env: { PATH }, encoding: 'utf8', maxBuffer: Infinity });
}

/** Commits all of a folder's files, in a new repository if it has none. */
export function commitAll(cwd: string): void {
  const git = ['git', ...GIT_SETTINGS].join(' -c ');
  sh(cwd, `git init -q -b main 2>&1 && git add -A && ${git} commit -qm start`);
}

export async function openStage(agent: Agent = claw, options: StageOptions = {}): Promise<Stage> {
  const root = makeScratch();
  const { api = agent.apis[0], project: cwd = path.join(root, 'project') } = options;
  const home = path.join(root, 'home');
  fs.mkdirSync(home);
  if (options.project === undefined) sh(root, 'git init -q -b main project');
  const model = await startModel(api);
  const setup = agent.setUp({ api, url: model.url, home, cwd });
  for (const [name, content] of Object.entries(setup.files ?? {})) writeFile(path.join(home, name), content);
  const server = api === 'anthropic' && { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: model.url };
  const env = { HOME: home, PWD: cwd, PATH, SHELL: '/bin/bash', LANG: 'C.UTF-8', ...server, ...setup.env };
  const place = { root, cwd, env };

  async function prompt(steps: Step[] = [], given: PromptOptions = {}): Promise<PromptRun> {
    const { resume = false, sandbox = false, args = [] } = given;
    const exchanges = model.play(...steps);
    const command = [agent.bin, ...agent.headless('Do the task.', { resume, sandbox }), ...setup.args, ...args];
    const run = await runProgram(command, place, given);
    if (model.refusals.length > 0) throw new Error(`A request of ${agent.title} was refused: ${model.refusals[0]}`);
    const [first] = exchanges;
    if (first === undefined || exchanges.length < steps.length || !run.stdout.includes(LAST_REPLY)) {
      throw new Error(`${agent.title} stopped after ${exchanges.length} requests: ${run.stdout.slice(-500)}`);
    }
    return { ...run, exchanges, msToRequest: first.receivedAt - run.startedAt };
  }

  function lacking(): never {
    throw new Error(`${agent.title} has no such tool.`);
  }

  return {
    ...place,
    agent,
    api,
    home,
    model,
    modelArgs: setup.args,
    call: { bash: lacking, read: lacking, edit: lacking, grep: lacking, ...agent.calls },
    write: (name, content) => writeFile(path.resolve(cwd, name), content),
    read: (name) => fs.readFileSync(path.resolve(cwd, name), 'utf8'),
    sh: (line) => sh(cwd, line),
    run: (...args) => runProgram([agent.bin, ...args], place),
    prompt,
    async [Symbol.asyncDispose]() {
      model.close();
      removeScratch(root);
    },
  };
}
