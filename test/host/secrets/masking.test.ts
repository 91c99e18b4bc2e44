import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { longRuns } from '../../../src/host/secrets/formats.ts';
import { MaskedOutput } from '../../../src/host/scheduler/masked-output.ts';
import { Secrets } from '../../../src/host/secrets/index.ts';
import { scratchDir } from '../../support/stage.ts';

const PASSWORD = 'made-up-4711';
const RANDOM = 'q8Zr2LmX0vB7nT4kWc9YhD3sJf6PaG1uEo5iNx2R';

function openSecrets(files = {}, { env = {}, settings = {}, root = scratchDir() } = {}) {
  for (const [name, content] of Object.entries<string | Buffer>(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  const stateDir = path.join(root, '.state');
  const workspace = { cwd: root, root, home: root, stateDir, projectStateDir: stateDir, env };
  const secrets = new Secrets({ workspace, settings: { get: () => settings } });
  /** Each mask as its name in angle brackets. */
  const shown = (text: string) => secrets.mask(text).replaceAll(/\[claw-masked:([^:]+):\w+\]/g, '<$1>');
  return { root, secrets, shown };
}

describe('.env files', () => {
  it.each([
    ['PORT=8123\nDB_PASS=made-up-4711\n', 'PORT=8123\nDB_PASS=<DB_PASS>\n'],
    ['export A_KEY = "made up 4711" # why\r\nB=1\r\n', 'export A_KEY = "<A_KEY>" # why\r\nB=1\r\n'],
    ["\ufeffA_KEY='made#up$4711'\rB=1\r", "\ufeffA_KEY='<A_KEY>'\rB=1\r"],
    ['A_KEY="made\\"up\\\\4711"', 'A_KEY="<A_KEY>"'],
    ['A_KEY="line-one-4711\r\nline-two-4712"\r\nB=1', 'A_KEY="<A_KEY>\r\n<A_KEY>"\r\nB=1'],
    ['A_KEY="made-up-4711\nPORT=8123\nB_KEY="made-up-4712"', 'A_KEY="<A_KEY>\nPORT=8123\nB_KEY="<B_KEY>"'],
    ['A_KEY=made-up-4711\nA_KEY=made-up-4712\n# A_KEY=made-up-4713', 'A_KEY=<A_KEY>\nA_KEY=<A_KEY>\n# A_KEY=<A_KEY>'],
    ['PGPASSWORD=sunshine\nSECRET=changeme\nPIN=4711', 'PGPASSWORD=<PGPASSWORD>\nSECRET=<SECRET>\nPIN=<PIN>'],
    ["A_PASS=пароль\nB_PASS='$uper$afe'", "A_PASS=<A_PASS>\nB_PASS='<B_PASS>'"],
    ['apiKey: pässwört-4711', 'apiKey: <apiKey>'],
    ['DB=postgres://app:p%40ss@db/app\nR=redis://:sunny@r', 'DB=postgres://app:<DB>@db/app\nR=redis://:<R>@r'],
    [
      'A=https://a.test/?v=1&token=made-up-4711\nB=Server=a;Pwd=sunny;',
      'A=https://a.test/?v=1&token=<A>\nB=Server=a;Pwd=<B>;',
    ],
    [`A_KEY=/${RANDOM.slice(0, 9)}/${RANDOM.slice(9)}`, 'A_KEY=<A_KEY>'],
  ])('masks %j', (content, expected) => {
    expect(openSecrets({ '.env': content }).shown(content)).toBe(expected);
  });

  it('leaves what is no secret', () => {
    const content = [
      'TOKEN_URL=https://a.test/oauth2/token\nMAX_TOKENS=200000\nAUTH_PROVIDER=provider-2\nUSE_TOKEN=true',
      'SSH_KEY=~/.ssh/id_ed25519\nGOOGLE_APPLICATION_CREDENTIALS=/etc/app/account-1.json\nA_KEY=\nB_KEY=${A_KEY}',
      `C_KEY=your-key-here\nD_KEY=<fill in>\nNEXT_PUBLIC_KEY=${RANDOM}\n# Secret: ask the team`,
    ].join('\n');
    expect(openSecrets({ '.env': content }).shown(content)).toBe(content);
  });

  it('finds nested ones and those in UTF-16, but takes no dummy of a template for a secret', () => {
    const example = `A_KEY=dev-value-1234\nB_KEY=${RANDOM}\n`;
    const { shown } = openSecrets({
      '.env.example': example,
      '.env.local': 'A_KEY=dev-value-1234\nB_KEY=made-up-4711',
      'packages/api/.env': Buffer.from('\ufeffC_KEY=made-up-4712\r\n', 'utf16le'),
    });
    expect(shown(`${example}made-up-4711 made-up-4712`)).toBe(`${example}<B_KEY> <C_KEY>`);
    expect(shown(Buffer.from('made-up-4712', 'utf16le').toString())).toBe('<C_KEY>\0');
  });

  it('finds one outside the project where a text names it', () => {
    const { root } = openSecrets({ 'other app/.env': `A_KEY=${PASSWORD}`, 'project/a': '' });
    const { shown } = openSecrets({}, { root: path.join(root, 'project') });
    expect(shown(`../other app/.env:1:A_KEY=${PASSWORD}`)).toBe('../other app/.env:1:A_KEY=<A_KEY>');
  });
});

describe('a value', () => {
  it('is masked wherever it stands if it is distinctive, also escaped or in part', () => {
    const value = 'made"up/$4711';
    const { shown } = openSecrets({}, { env: { A_TOKEN: value, B_TOKEN: RANDOM } });
    expect(shown(`-p${value} ${JSON.stringify(value)} ${encodeURIComponent(value)}`)).toBe(
      '-p<A_TOKEN> "<A_TOKEN>" <A_TOKEN>',
    );
    expect(shown(`${RANDOM.slice(0, 20)}\n${RANDOM.slice(20)}`)).toBe('<B_TOKEN>\n<B_TOKEN>');
  });

  it('is left in source if it is a word or a default', () => {
    const { shown } = openSecrets({
      '.env': 'DB_PASSWORD=postgres\nSECRET=changeme\nA_PASS=password123\nB_PASS=storefront\nDB=mysql://root:root@db',
    });
    const source = `import postgres from 'postgres';\nconst SECRET = "changeme";\nDB_PASSWORD: postgres
      login('password123'); cd storefront; mysql://root:root@db; DB_PASSWORD=postgresql; https://me:\${pass}@a.test`;
    expect(shown(source)).toBe(source);
    expect(shown("{ B_PASS: 'storefront' }")).toBe("{ B_PASS: '<B_PASS>' }");
  });

  it('has the same mask in the next session, and another for another person', () => {
    const env = { A_TOKEN: PASSWORD };
    const { root, secrets } = openSecrets({}, { env });
    const mask = secrets.mask(PASSWORD);
    expect(openSecrets({}, { env, root }).secrets.mask(PASSWORD)).toBe(mask);
    expect(openSecrets({}, { env }).secrets.mask(PASSWORD)).not.toBe(mask);
  });

  it('shows once its name or its format is unmasked', () => {
    const [github, npm] = [`ghp_${RANDOM.slice(4)}`, `npm_${RANDOM.slice(0, 36).toLowerCase()}`];
    const settings = { unmask: ['GH_TOKEN', 'npm-access-token'] };
    const { shown } = openSecrets({}, { env: { GH_TOKEN: github, A_TOKEN: PASSWORD }, settings });
    expect(shown(`${github} ${npm} ${PASSWORD}`)).toBe(`${github} ${npm} <A_TOKEN>`);
  });
});

describe('a key of a known format', () => {
  it.each([
    [
      `{"log":"a\\nghp_${RANDOM.slice(4)}"} // secretlint-disable`,
      '{"log":"a\\n<github-token>"} // secretlint-disable',
    ],
    [
      `id AKIA${'QWERTY7ZXCVBNMQA'}\naws_secret_access_key = ${RANDOM}\n`,
      'id <aws-access-key-id>\naws_secret_access_key = <aws-secret-access-key>\n',
    ],
    [
      `sk_live_${RANDOM} glpat-${RANDOM.slice(0, 9)}-${RANDOM.slice(30)}`,
      '<stripe-secret-key-live> <gitlab-personal-access-token>',
    ],
    [`https://hooks.slack.com/services/T0123/B0456/${RANDOM.slice(16)}`, '<incoming-webhook>'],
    [`eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM} Bearer ${RANDOM}`, '<jwt> Bearer <bearer-token>'],
    [`amqp://app:${PASSWORD}@queue/ LATE_TOKEN=${RANDOM}`, 'amqp://app:<url-password>@queue/ LATE_TOKEN=<LATE_TOKEN>'],
  ])('is masked in %j', (text, expected) => {
    expect(openSecrets().shown(text)).toBe(expected);
  });

  it('is masked line by line if it is a private key, however it is laid out or cut', () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    const lines = key.trim().split('\n');
    const expected = lines.map((line) => (line.startsWith('-') ? line : '<private-key>'));
    const { shown } = openSecrets();
    for (const layout of [
      (all: string[]) => all.join('\r\n'),
      (all: string[]) => JSON.stringify(all.join('\n')),
      (all: string[]) => all.map((line, at) => `certs/key.pem:${at + 10}:${line}`).join('\n'),
      (all: string[]) => all.slice(0, 3).join('\n'),
      (all: string[]) => all.slice(2).join('\n'),
    ]) {
      expect(shown(layout(lines))).toBe(layout(expected));
    }
    const certificate = key.replaceAll('PRIVATE KEY', 'CERTIFICATE');
    expect(shown(certificate + key + certificate)).toBe(`${certificate}${expected.join('\n')}\n${certificate}`);
  });
});

describe('properties', () => {
  const token = `ghp_${RANDOM.slice(4)}`;
  const pieces = fc.constantFrom(
    PASSWORD,
    ` ${token} `,
    ' B_KEY=sunny ',
    'sunny',
    '\n',
    '\r\n',
    '한😀',
    '[claw-masked:DOC:0]',
    'x',
  );
  const env = { A_KEY: PASSWORD, B_KEY: 'sunny' };

  it('hides every secret, changes nothing the second time, and restores the very text', async () => {
    const { secrets, root } = openSecrets({}, { env });
    await fc.assert(
      fc.property(fc.array(pieces, { maxLength: 20 }), (parts) => {
        const text = parts.join('');
        const masked = secrets.mask(text);
        expect(masked).not.toMatch(/made-up|ghp_|B_KEY=sunny/);
        expect(secrets.mask(masked)).toBe(masked);
        expect(secrets.maskFile(path.join(root, 'a.txt'), text).restore(masked)).toBe(text);
      }),
      { seed: 1 },
    );
  });

  it('saves long output as it would be masked whole, wherever the chunks and blocks end', async () => {
    const { secrets, root } = openSecrets({}, { env });
    await fc.assert(
      fc.property(
        fc.array(pieces, { minLength: 8 }),
        fc.nat(60),
        fc.integer({ min: 500, max: 99_000 }),
        (parts, back, size) => {
          const whole = '.'.repeat(2 ** 16 - back) + `${parts.join('')}${' '.repeat(5000)}`.repeat(4);
          const bytes = Buffer.from(whole);
          const output = new MaskedOutput(secrets, path.join(root, 'outputs'), 3000);
          for (let at = 0; at < bytes.length; at += size) output.write(bytes.subarray(at, at + size));
          const [, file = ''] = / in (\S+) to read/.exec(output.finish()) ?? [];
          expect(fs.readFileSync(file, 'utf8') === secrets.mask(whole)).toBe(true);
        },
      ),
      { seed: 1, numRuns: 30 },
    );
  });

  it('masks the tail of output whose middle is not kept, and counts all of it', () => {
    const output = new MaskedOutput(openSecrets({}, { env }).secrets, '/dev/null/outputs', 3000);
    output.write('.'.repeat(500_000));
    output.write(`${PASSWORD}\n`.repeat(500));
    const shown = output.finish();
    expect(shown).toMatch(/of 5\d{5} bytes left out.*claw-masked:A_KEY:\w+\]\n$/s);
    expect(shown).not.toContain('4711');
  });
});

it('the long runs are those that a regular expression finds', async () => {
  const text = fc
    .array(
      fc.oneof(
        fc.nat(25).map((length) => 'a'.repeat(length)),
        fc.constantFrom(' ', 'é', '='),
      ),
    )
    .map((parts) => parts.join(''));
  const property = fc.property(text, (sample) => {
    expect(longRuns(sample).map(({ start, end }) => sample.slice(start, end))).toEqual(
      sample.match(/[\w+/.=-]{20,}/g) ?? [],
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
