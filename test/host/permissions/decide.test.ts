import fs from 'node:fs';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRule, splitRules } from '../../../src/host/config/permission-rule.ts';
import { specifierOf } from '../../../src/host/permissions/path-rules.ts';
import { compileRule } from '../../../src/host/permissions/policy.ts';
import { matchesWildcard } from '../../../src/host/permissions/wildcard.ts';
import { escapeGlob } from '../../../src/lib/files/path-globs.ts';
import { PERMISSION_MODES } from '../../../src/sdk/index.ts';
import { openProject, TOOLS } from '../../support/project.ts';

/** The behaviour in read-only, workspace-write, danger-full-access, prompt and allow, in that order. */
async function inEachMode(permissions, tool, input) {
  const decisions = await Promise.all(PERMISSION_MODES.map((mode) => permissions.decide(tool, input, mode)));
  return decisions.map(({ behavior }) => behavior).join(' ');
}

async function behavior(permissions, tool, input, mode = 'workspace-write') {
  return (await permissions.decide(tool, input, mode)).behavior;
}

describe('sandbox.excludedCommands', () => {
  const sandbox = { excludedCommands: ['docker', 'gh pr *', 'make deploy'] };

  test.each([
    ['docker', true],
    ['docker ps -a 2>&1 && gh pr list >/dev/null', true],
    ['make deploy', true],
    ['make deploy clean', false],
    ['dockerd', false],
    ['./docker ps', false],
    ['docker ps; touch a', false],
    ['docker ps | sh', false],
    ['docker ps $(touch a)', false],
    ['docker ps > a', false],
    ['PATH=. docker ps', false],
    ['docker() { touch a; }; docker', false],
  ])('takes %j out of the sandbox: %s', async (command, isOut) => {
    const permissions = await openProject().permissions({ sandbox });
    const { behavior, confinement, reason } = await permissions.decide(TOOLS.bash, { command }, 'workspace-write');
    expect([behavior, confinement]).toEqual(isOut ? ['ask', 'danger-full-access'] : ['allow', 'workspace-write']);
    expect(reason.includes('excludedCommands')).toBe(isOut);
  });

  test('leaves the decision to the rules, and read-only mode confined', async () => {
    const rules = { allow: ['Bash(docker *)'], deny: ['Bash(docker rm *)'] };
    const permissions = await openProject().permissions({ sandbox, permissions: rules });
    const decide = (command, mode) => permissions.decide(TOOLS.bash, { command }, mode);
    expect(await decide('docker ps', 'prompt')).toMatchObject({ behavior: 'allow', confinement: 'danger-full-access' });
    expect(await decide('docker ps', 'read-only')).toMatchObject({ behavior: 'allow', confinement: 'read-only' });
    expect(await decide('docker rm a', 'workspace-write')).toMatchObject({ behavior: 'deny' });
  });
});

describe('git over SSH', () => {
  test.each([
    ['fetch', {}, 'ask ask allow ask allow'],
    ['push', {}, 'deny ask allow ask allow'],
    ['push', { allow: ['GitSSH(push git@git.test:team/app.git)'] }, 'deny allow allow allow allow'],
    ['fetch', { allow: ['GitSSH(* git@git.test:team/*)'] }, 'allow allow allow allow allow'],
    [
      'push',
      { allow: ['GitSSH(fetch *)', 'GitSSH(push git@git:*)', 'WebFetch(domain:git.test)', 'Bash'] },
      'deny ask allow ask allow',
    ],
    ['fetch', { allow: ['GitSSH'], deny: ['WebFetch(domain:*.test)'] }, 'deny deny deny deny deny'],
    ['push', { allow: ['GitSSH'], deny: ['GitSSH(push *)'] }, 'deny deny deny deny deny'],
  ])('decides a %s under %j', async (action, rules, expected) => {
    const permissions = await openProject().permissions({ permissions: rules });
    const remote = { action, destination: 'git@git.test', host: 'git.test', path: 'team/app.git' };
    const decisions = await Promise.all(PERMISSION_MODES.map((mode) => permissions.decideGitSsh(remote, mode)));
    expect(decisions.map(({ behavior }) => behavior).join(' ')).toBe(expected);
    expect(permissions.deadRules(Object.values(TOOLS))).toEqual([]);
  });
});

describe('the modes', () => {
  test.each([
    ['a read', TOOLS.read, { path: '../elsewhere' }, 'allow allow allow allow allow'],
    ['a write inside', TOOLS.write, { path: 'a' }, 'deny allow allow ask allow'],
    ['a write outside', TOOLS.write, { path: '~/a' }, 'deny ask allow ask allow'],
    ['a write beside the root', TOOLS.write, { path: '../project-2/a' }, 'deny ask allow ask allow'],
    ['a command', TOOLS.bash, { command: 'ls' }, 'allow allow allow ask allow'],
    ['leaving the sandbox', TOOLS.bash, { command: 'ls', dangerouslyDisableSandbox: true }, 'deny ask allow ask allow'],
    ['a new domain', TOOLS.fetch, { url: 'https://example.com' }, 'ask ask allow ask allow'],
    ['an MCP tool', TOOLS.mcp, {}, 'deny ask allow ask allow'],
    ['a read-only plugin', TOOLS.plugin, {}, 'allow allow allow allow allow'],
    ['reading a setting', TOOLS.config, { setting: 'model' }, 'allow allow allow allow allow'],
    ['changing a setting', TOOLS.config, { setting: 'model', value: null }, 'deny ask ask ask ask'],
    ['a credential store', TOOLS.read, { path: '~/.ssh/id_ed25519' }, 'deny deny deny deny deny'],
    ["npm's token", TOOLS.read, { path: '~/.npmrc' }, 'deny deny deny deny deny'],
    ["claw's own environment", TOOLS.read, { path: '/proc/thread-self/environ' }, 'deny deny deny deny deny'],
  ])('on %s', async (_, tool, input, expected) => {
    expect(await inEachMode(await openProject().permissions(), tool, input)).toBe(expected);
  });

  test('count commands and plugins as wider where there is no sandbox', async () => {
    const permissions = await openProject().permissions({}, { sandbox: false });
    expect(await inEachMode(permissions, TOOLS.bash, { command: 'ls' })).toBe('deny ask allow ask allow');
    expect(await inEachMode(permissions, TOOLS.plugin, {})).toBe('deny ask allow ask allow');
  });

  test('confine commands, whatever rule allows them', async () => {
    const permissions = await openProject().permissions({ permissions: { allow: ['Bash'] } });
    const decisions = await Promise.all(
      PERMISSION_MODES.map((mode) => permissions.decide(TOOLS.bash, { command: 'ls' }, mode)),
    );
    expect(decisions.map(({ confinement }) => confinement)).toEqual([
      'read-only',
      'workspace-write',
      'danger-full-access',
      'workspace-write',
      'danger-full-access',
    ]);
    const escape = await permissions.decide(TOOLS.bash, { command: 'ls', dangerouslyDisableSandbox: true }, 'prompt');
    expect(escape).toMatchObject({ behavior: 'ask', insistent: true, rules: [] });
  });

  test("do not let a plugin claim the shell's sandbox", async () => {
    const tool = { ...TOOLS.bash, name: 'mine', isolated: true };
    expect(await inEachMode(await openProject().permissions(), tool, { command: 'ls' })).toBe(
      'deny ask allow ask allow',
    );
  });

  test('refuse instead of asking under dontAsk', async () => {
    const permissions = await openProject().permissions({
      permissionMode: 'dontAsk',
      permissions: { allow: ['Edit(a)'] },
    });
    expect(await behavior(permissions, TOOLS.write, { path: 'a' }, 'prompt')).toBe('allow');
    expect(await behavior(permissions, TOOLS.write, { path: 'b' }, 'prompt')).toBe('deny');
  });
});

describe('rules', () => {
  test.each([
    [{ allow: ['Edit'] }, 'deny allow allow allow allow'],
    [{ allow: ['Edit'], ask: ['Write'] }, 'deny ask ask ask allow'],
    [{ allow: ['Edit'], ask: ['Edit'], deny: ['write_file'] }, 'deny deny deny deny deny'],
  ])('rank deny, then read-only, then ask, then allow: %j', async (rules, expected) => {
    expect(await inEachMode(await openProject().permissions({ permissions: rules }), TOOLS.write, { path: 'a' })).toBe(
      expected,
    );
  });

  test.each([
    ['Read(./.env)', ['.env', 'src/../.env'], ['src/.env', '.env.example']],
    ['Read(.env)', ['.env', 'a/b/.env'], ['a.env']],
    ['read(*.pem)', ['a.pem', '.hidden/b.pem'], ['a.pem.txt']],
    ['Read(/secrets/**)', ['secrets', 'secrets/a/.b'], ['src/secrets/a', 'secrets2']],
    ['Read(secrets/)', ['secrets/a', 'src/secrets/a/b', 'src/secrets/a\nb'], ['secret']],
    ['Read(**/*.{key,crt})', ['a.key', 'a/b.crt'], ['a.txt']],
    ['Read(**/(admin)/[id]/*.ts)', ['app/(admin)/[id]/a.ts'], ['app/admin/[id]/a.ts']],
    ['Read(*a|b+"c")', ['xa|b+"c"'], ['xa', 'bc']],
    ['Read(~/notes/*.md)', ['~/notes/a.md'], ['notes/a.md']],
    ['Read(//var/private/**)', ['/var/private/a'], ['var/private/a']],
    ['Read(/var/private/a)', ['/var/private/a', 'var/private/a'], []],
  ])('%s hides its paths from every tool', async (rule, hidden, visible) => {
    const permissions = await openProject({}, 'odd [name] (1)').permissions({ permissions: { deny: [rule] } });
    for (const path of [...hidden, ...visible]) {
      const expected = hidden.includes(path) ? 'deny' : 'allow';
      for (const tool of [TOOLS.read, TOOLS.grep, TOOLS.write]) {
        expect(await behavior(permissions, tool, { path }, 'allow'), `${tool.name} ${path}`).toBe(expected);
      }
      expect(permissions.isHidden(path)).toBe(expected === 'deny');
    }
  });

  test('that deny also hold in the checkout that a worktree was made from', async () => {
    const project = openProject();
    project.write('../tree/.git', `gitdir: ${project.root}/.git/worktrees/tree\n`);
    const permissions = await project.permissions(
      { permissions: { deny: ['Read(./.env)'], allow: ['Edit(/**)'] } },
      { cwd: '../tree' },
    );
    expect(permissions.isHidden('.env')).toBe(true);
    expect(permissions.isHidden(project.file('.env'))).toBe(true);
    expect(await behavior(permissions, TOOLS.write, { path: project.file('a') })).toBe('ask');
  });

  test('hold from a subfolder', async () => {
    const permissions = await openProject({ 'sub/a': '' }).permissions(
      { permissions: { deny: ['Read(./.env)'] } },
      { cwd: 'sub' },
    );
    expect(permissions.isHidden('../.env')).toBe(true);
    expect(permissions.isHidden('.env')).toBe(true);
  });

  test.each([
    ['mcp__jira', 'allow'],
    ['mcp__jira__*', 'allow'],
    ['mcp__jira__create', 'allow'],
    ['mcp__jir', 'ask'],
    ['mcp__jira__delete', 'ask'],
    ['Edit', 'ask'],
  ])('%s gives %s for an MCP tool', async (rule, expected) => {
    expect(await behavior(await openProject().permissions({ permissions: { allow: [rule] } }), TOOLS.mcp, {})).toBe(
      expected,
    );
  });

  test('about paths do not allow the rest of what a tool needs', async () => {
    const permissions = await openProject().permissions({ permissions: { allow: ['Read', 'Edit'] } });
    expect(await behavior(permissions, { ...TOOLS.mcp, access: { reads: ['path'] } }, { path: 'a' })).toBe('ask');
  });

  test('ban a whole tool, or a call by its input', async () => {
    const permissions = await openProject().permissions({ permissions: { deny: ['Bash', 'Task(Explore)'] } });
    expect(permissions.isBanned(TOOLS.bash)).toBe(true);
    expect(permissions.isBanned(TOOLS.agent)).toBe(false);
    expect(await behavior(permissions, TOOLS.agent, { subagent_type: 'explore' })).toBe('deny');
    expect(await behavior(permissions, TOOLS.agent, { subagent_type: 'plan' })).toBe('allow');
  });

  test('about bash also restrict the interpreters', async () => {
    const project = openProject();
    expect((await project.permissions({ permissions: { deny: ['Bash'] } })).isBanned(TOOLS.powerShell)).toBe(true);
    const permissions = await project.permissions({ permissions: { deny: ['Bash(git push *)'] } });
    expect(await behavior(permissions, TOOLS.powerShell, { command: 'git add .; git push' })).toBe('deny');
    expect(await behavior(permissions, TOOLS.powerShell, { command: '(Get-Item a).Length' })).toBe('allow');
  });

  test('that ask about a path keep it out of searches, unless the mode skips them', async () => {
    const project = openProject();
    const permissions = await project.permissions({ permissions: { ask: ['Read(./notes)'], deny: ['Grep(./logs)'] } });
    expect(permissions.unsearchable('allow')).toContain(project.file('logs'));
    expect(permissions.unsearchable('workspace-write')).toContain(project.file('notes'));
    expect(permissions.unsearchable('allow')).not.toContain(project.file('notes'));
  });

  test.each([
    ['Bash(git *)', TOOLS.bash, { command: 'git log' }, { command: 'git log; rm a' }],
    ['Write(docs/**)', TOOLS.write, { path: 'docs/a' }, { path: 'a' }],
    ['WebFetch(domain:a.test)', TOOLS.fetch, { url: 'https://a.test' }, { url: 'https://b.test' }],
    ['Agent(explore)', TOOLS.agent, { subagent_type: 'explore' }, { subagent_type: 'plan' }],
  ])('such as %s cover only the calls that they name', async (rule, tool, named, other) => {
    const { covers } = await openProject().permissions({ permissions: { allow: [tool.name] } });
    expect(await covers([rule], tool, named)).toBe(true);
    expect(await covers([rule], tool, other)).toBe(false);
  });

  test('that name no tool are pointed out', async () => {
    const deny = ['Bsah', 'Shell(rm *)', 'bash(rm *)', 'MultiEdit(.env)', 'mcp__later', 'CronCreate'];
    expect((await openProject().permissions({ permissions: { deny } })).deadRules(Object.values(TOOLS))).toEqual([
      expect.stringMatching(/Bsah .* Did you mean Bash\?/),
      expect.stringContaining('Shell(rm *) names no tool'),
    ]);
  });

  test('for one turn end with it', async () => {
    const permissions = await openProject().permissions();
    permissions.allowForTurn(['mcp__jira']);
    expect(await behavior(permissions, TOOLS.mcp, {})).toBe('allow');
    permissions.endTurn();
    expect(await behavior(permissions, TOOLS.mcp, {})).toBe('ask');
  });

  test.each([
    [TOOLS.write, { path: 'app/[id]/(x) {a,b}*.ts' }, { path: 'app/i/(x) a1.ts' }],
    [TOOLS.write, { path: '~/notes/a.md' }, { path: '~/notes/b.md' }],
    [TOOLS.fetch, { url: 'https://Example.com./a' }, { url: 'https://example.com.evil.test/' }],
    [TOOLS.fetch, { url: 'http://127.0.0.1:3000/' }, { url: 'http://localhost:5432/' }],
    [TOOLS.bash, { command: 'npm run build -- --watch' }, { command: 'npm run deploy' }],
    [TOOLS.bash, { command: 'rm *.log && make' }, { command: 'rm -rf src x.log' }],
    [TOOLS.bash, { command: 'sort a > b' }, { command: 'sort a > c' }],
    [TOOLS.mcp, {}, undefined],
  ])('that "always" saves allow that call and not its neighbour (%#)', async (tool, input, neighbour) => {
    const project = openProject();
    const { rules } = await (await project.permissions()).decide(tool, input, 'prompt');
    const permissions = await project.permissions({ permissions: { allow: rules } });
    expect(await behavior(permissions, tool, input, 'prompt'), String(rules)).toBe('allow');
    expect(
      await behavior(permissions, neighbour ? tool : { ...tool, name: 'mcp__jira__delete' }, neighbour ?? {}, 'prompt'),
    ).toBe('ask');
  });

  test('of any text parse or are refused with a message', async () => {
    const text = fc.string({
      unit: fc.constantFrom('Bash', 'Read', 'mcp__a', '(', ')', ',', ' ', '*', '\\', '\n', 'x', ':'),
    });
    const property = fc.property(text, (written) =>
      splitRules(written).every((rule) => {
        try {
          return parseRule(rule).text === rule;
        } catch (error) {
          return error.message.includes('is malformed');
        }
      }),
    );
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });

  test('take any path pattern, and name any file exactly', async () => {
    const project = openProject();
    const workspace = project.workspace();
    const name = fc.string({
      unit: fc.constantFrom(...'a.*?[]{}(),!|"\\+@^$ -#é'.split('')),
      minLength: 1,
      maxLength: 8,
    });
    const property = fc.property(name, name, (pattern, other) => {
      // picomatch cannot match two backslashes in a row.
      fc.pre(!other.includes('\\\\'));
      compileRule(`Read(x/${pattern}/**)`, workspace, true).coversPath(project.file(`x/${other}`));
      const file = project.file(`x${other}x`);
      const exact = compileRule(`Read(${specifierOf(file, workspace)})`, workspace, false);
      const atAnyDepth = compileRule(`Read(${escapeGlob(`x${other}x`)})`, workspace, false);
      const covers = (path: string) => [exact, atAnyDepth].map((rule) => rule.coversPath(path));
      expect(covers(file)).toEqual([true, true]);
      expect(covers(project.file(`x${pattern}x`))).toEqual([pattern === other, pattern === other]);
    });
    await fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('match wildcards as a regular expression would', async () => {
    const word = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 7 });
    const property = fc.property(word('a', 'b', '*'), word('a', 'b'), (pattern, text) => {
      return matchesWildcard(pattern, text) === new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text);
    });
    await fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe('paths', () => {
  test('are judged after links are resolved, even dangling ones', async () => {
    const project = openProject({ '.env': 'x', '~/deep/er/a': '' });
    const links = {
      out: project.home,
      dangling: project.file('~/new'),
      alias: '.env',
      deep: project.file('~/deep/er'),
      up: 'deep/../b',
      loop: 'loop',
    };
    for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, project.file(name));
    const permissions = await project.permissions({
      permissions: { deny: ['Read(./.env)'], allow: ['Edit(/out/**)'] },
    });
    for (const path of ['out/a/b', 'dangling', 'up'])
      expect(await behavior(permissions, TOOLS.write, { path }), path).toBe('ask');
    expect(await behavior(permissions, TOOLS.read, { path: 'alias' })).toBe('deny');
    expect(await behavior(permissions, TOOLS.read, { path: 'loop' })).toBe('allow');
  });

  test('in an added folder are inside', async () => {
    const permissions = await openProject().permissions({ permissions: { additionalDirectories: ['../lib'] } });
    expect(await behavior(permissions, TOOLS.write, { path: '../lib/a' })).toBe('allow');
    expect(await behavior(permissions, TOOLS.write, { path: '../lib/.git/config' })).toBe('ask');
  });

  test('that run code later are protected, even from a broad allow rule', async () => {
    const project = openProject({
      '.git/config': '[core]\n\thooksPath = .husky/_\n',
      '~/.claw/settings.json': { hooks: { Stop: [{ hooks: [{ command: './tools/done.sh' }] }] } },
    });
    const permissions = await project.permissions({
      permissions: { allow: ['Edit', 'Edit(/**)', 'Edit(/.claude/skills/**)'] },
    });
    const paths = [
      '.claw/settings.json',
      '.CLAUDE/settings.json',
      'pkg/.mcp.json',
      'plugins.config.ts',
      '.clawrc.yml',
      '.config/clawrc.js',
      '.git/hooks/pre-commit',
      '.git/config',
      '.husky/pre-commit',
      'tools/done.sh',
      '~/.gitconfig',
    ];
    for (const path of paths)
      expect(await permissions.decide(TOOLS.write, { path }, 'workspace-write'), path).toMatchObject({
        behavior: 'ask',
        rules: [],
      });
    for (const path of ['.gitignore', 'CLAUDE.md', 'tools/other.sh', '.claude/skills/a/SKILL.md'])
      expect(await behavior(permissions, TOOLS.write, { path }), path).toBe('allow');
  });

  test('that a config file or a git hook links to are protected too, also in a worktree', async () => {
    const project = openProject({
      'conf/a.json': {},
      'scripts/check': 'x',
      '.claw/keep': '',
      '.git/hooks/keep': '',
      '.git/config': '[core]\nhooksPath = .githooks',
    });
    fs.symlinkSync('../conf/a.json', project.file('.claw/settings.json'));
    fs.symlinkSync('../../scripts/check', project.file('.git/hooks/pre-commit'));
    const permissions = await project.permissions();
    for (const path of ['conf/a.json', 'scripts/check'])
      expect(await behavior(permissions, TOOLS.write, { path }), path).toBe('ask');
    project.write('../tree/.git', `gitdir: ${project.root}/.git/worktrees/tree\n`);
    expect(
      await behavior(await project.permissions({}, { cwd: '../tree' }), TOOLS.write, { path: '.githooks/pre-push' }),
    ).toBe('ask');
  });

  test("of a settings file are hidden if it holds the model's key", async () => {
    const project = openProject({ '~/.claude/settings.json': { env: { DEBUG: '1' } } });
    expect((await project.permissions()).isHidden('~/.claude/settings.json')).toBe(false);
    project.write('~/.claude/settings.json', { env: { ANTHROPIC_AUTH_TOKEN: 'made-up' } });
    expect((await project.permissions()).isHidden('~/.claude/settings.json')).toBe(true);
  });

  test("in claw's state are hidden, but for what is meant for the model", async () => {
    const project = openProject();
    const permissions = await project.permissions({
      permissions: { allow: ['Read', 'Read(~/**)', 'Read(~/.aws/config)'] },
    });
    const state = project.workspace().projectStateDir;
    for (const path of [
      '~/.claw/credentials.json',
      `${state}/trust.json`,
      '~/.aws/credentials',
      '~/.claude/.credentials.json',
    ])
      expect(permissions.isHidden(path), path).toBe(true);
    for (const path of [
      `${state}/outputs/1.txt`,
      '~/.claw/skills/a/SKILL.md',
      '~/.claw/plugins/a/index.js',
      '~/.aws/config',
    ])
      expect(permissions.isHidden(path), path).toBe(false);
  });

  test('of a whole store that a rule opens are open in the sandbox too', async () => {
    const project = openProject();
    const permissions = await project.permissions({ permissions: { allow: ['Read(~/.ssh/**)'] } });
    expect(permissions.boundary('workspace-write').hiddenPaths).not.toContain(project.file('~/.ssh'));
  });

  test('in a worktree in the state folder are ordinary', async () => {
    const project = openProject({ '~/.claw/worktrees/a/.git': 'gitdir: x' });
    const permissions = await project.permissions({}, { cwd: '~/.claw/worktrees/a' });
    expect(await behavior(permissions, TOOLS.write, { path: 'a.txt' })).toBe('allow');
    expect(await behavior(permissions, TOOLS.write, { path: '../../settings.json' })).toBe('deny');
  });
});

describe('domains', () => {
  const rules = {
    allow: ['WebFetch(domain:*.example.com)', 'WebFetch(domain:localhost:3000)'],
    deny: ['WebFetch(domain:api.example.com)'],
  };

  test.each([
    ['https://docs.example.com/a', 'allow'],
    ['https://API.example.com./', 'deny'],
    ['https://docs.example.com@evil.test/', 'ask'],
    ['http://0x7f.1:3000/', 'allow'],
    ['http://localhost:3001/', 'ask'],
    ['not a url', 'ask'],
  ])('%s gives %s', async (url, expected) => {
    expect(await behavior(await openProject().permissions({ permissions: rules }), TOOLS.fetch, { url })).toBe(
      expected,
    );
  });

  test('that turn out private need a rule for that very address', async () => {
    const permissions = await openProject().permissions({ permissions: rules });
    const decide = async (url: string) =>
      (await permissions.decide(TOOLS.fetch, { url }, 'prompt', 'It is private.')).behavior;
    expect(await decide('https://docs.example.com/')).toBe('ask');
    expect(await decide('http://localhost:3000/')).toBe('allow');
  });

  test('that are denied stay closed to plugins and the sandbox', async () => {
    const permissions = await openProject().permissions({
      permissions: rules,
      sandbox: { network: { allowedDomains: ['npmjs.org'] } },
    });
    expect(await behavior(permissions, TOOLS.plugin, {})).toBe('deny');
    expect(permissions.boundary('workspace-write').domains).toEqual(['npmjs.org', 'localhost:3000']);
  });
});

test("the boundary puts the rules in the sandbox's terms", async () => {
  const project = openProject();
  const permissions = await project.permissions({
    permissions: { deny: ['Read(./.env)', 'Edit(*.lock)', 'Write(/dist/**)'] },
  });
  const boundary = permissions.boundary('workspace-write');
  expect(boundary).toBe(permissions.boundary('workspace-write'));
  expect(boundary.protectedGlobs).toContain(project.file('**/*.lock'));
  expect(boundary.writable).toEqual([project.root]);
  expect(boundary.protectedPaths.filter((file) => file.startsWith(`${project.root}/`))).toEqual([project.file('dist')]);
  expect(boundary.shared).toEqual(['/tmp']);
  expect(boundary.hiddenPaths).toEqual(expect.arrayContaining(['.env', '~/.ssh', '~/.claw'].map(project.file)));
  expect(permissions.boundary('read-only').writable).toEqual([]);
});

test('a writable home folder still guards its start-up files and the credential stores', async () => {
  const project = openProject();
  const { protectedPaths } = (await project.permissions({}, { cwd: '~/' })).boundary('workspace-write');
  expect(protectedPaths).toEqual(
    expect.arrayContaining(['~/.ssh', '~/.bashrc', '~/.config/autostart'].map(project.file)),
  );
});
