import fs from 'node:fs';
import path from 'node:path';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { readGit } from '../../src/host/git/read-git.ts';
import { createProcesses } from '../../src/host/processes/index.ts';
import { createSandbox } from '../../src/host/sandbox/index.ts';
import { createShell } from '../../src/host/shell/index.ts';
import { scratchDir } from './stage.ts';

/** The real shell and sandbox over a scratch home and git project. The boundary can be changed between commands. */
export function openShell({ env: extraEnv = {}, dir = scratchDir(), project = 'project', git = true } = {}) {
  const home = path.join(dir, 'home');
  const root = path.join(dir, project);
  for (const folder of [home, root]) fs.mkdirSync(folder, { recursive: true });
  const env = {
    HOME: home,
    PATH: `${path.dirname(process.execPath)}:${process.env.PATH}`,
    GIT_AUTHOR_NAME: 'test',
    GIT_AUTHOR_EMAIL: 'test@example.com',
    GIT_COMMITTER_NAME: 'test',
    GIT_COMMITTER_EMAIL: 'test@example.com',
    ...extraEnv,
  };
  const file = (name) => path.resolve(root, name);
  const outside = (command) => execaSync('/bin/sh', ['-c', command], { cwd: root, env, extendEnv: false }).stdout;
  if (git) outside('git init -q -b main');
  const stateDir = path.join(home, '.claw');
  const workspace = { cwd: root, root, home, stateDir, projectStateDir: path.join(stateDir, 'project'), env };
  const policy = {
    writable: [root],
    shared: ['/tmp'],
    protectedPaths: [dir],
    hiddenPaths: [path.join(home, '.ssh')],
    domains: [],
  };
  const person = { asked: [], told: [], allows: false, isPresent: false, answer: undefined };
  const settings = {};
  const processes = createProcesses(workspace);
  const options = {
    workspace,
    settings: { get: () => settings },
    boundary: (level) => ({ ...policy, writable: level === 'read-only' ? [] : policy.writable }),
    allowDomain: async (domain) => (person.asked.push(domain), person.allows),
    allowGitSsh: async () => false,
    allowFolder: async (folder) => (person.asked.push(folder), person.allows),
    ask: async (question) => (person.asked.push(question), person.answer && [person.answer]),
    canAsk: () => person.isPresent,
    notify: (_level, text) => person.told.push(text),
  };
  const sandbox = createSandbox(options, processes);
  const shell = createShell({ ...options, processes, sandbox });
  onTestFinished(() => processes.close());

  async function start(line, confinement = 'danger-full-access', options = {}) {
    const chunks = [];
    const command = await shell.start(line, { ...options, confinement, onOutput: (chunk) => chunks.push(chunk) });
    return { ...command, output: () => Buffer.concat(chunks).toString() };
  }
  async function run(line, confinement, options) {
    const command = await start(line, confinement, options);
    const exit = await command.finished;
    const causes = exit.exitCode === 0 ? [] : await command.explainFailure(command.output());
    return { ...exit, output: command.output(), notes: [...command.takeNotes(), ...causes].join('\n') };
  }

  return {
    dir,
    workspace,
    home,
    root,
    env,
    policy,
    person,
    settings,
    processes,
    sandbox,
    shell,
    readGit: (args) => readGit(workspace, args),
    startPlugin: async (file, args, boundary) =>
      (await sandbox.launcher()).start({ file, args, cwd: root, env }, { boundary: () => boundary, purpose: 'plugin' }),
    file,
    outside,
    start,
    run,
    confined: (line) => run(line, 'workspace-write'),
    exists: (name) => fs.existsSync(file(name)),
    read: (name) => fs.readFileSync(file(name), 'utf8'),
    write(name, content, mode) {
      fs.mkdirSync(path.dirname(file(name)), { recursive: true });
      fs.writeFileSync(file(name), content, { mode });
    },
  };
}

/** A `sleep` that no other test runs, and a count of the live ones, whichever namespace they are in. */
export function sleeper() {
  const command = `sleep 100.${String(Math.random()).slice(2, 12)}`;
  const count = () =>
    execaSync('ps', ['-A', '-o', 'args='])
      .stdout.split('\n')
      .filter((line) => line.trim() === command).length;
  return { command, count };
}

export const PATIENCE = { timeout: 20_000 };
